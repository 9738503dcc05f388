"""Predicting a level of a hierarchy from text, and scoring speakers."""
