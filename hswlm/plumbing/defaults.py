"""Defaults that the command line names before it loads any heavy library."""

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
COLUMN = 3.35  # a journal's, in inches: 85 mm
