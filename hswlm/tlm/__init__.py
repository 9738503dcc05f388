"""Classifying from a few labels: TLM (Ifrim and Weikum 2006), and GraphTLM."""
