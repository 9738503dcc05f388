"""Executing notebooks, once or over a grid."""
