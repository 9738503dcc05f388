"""From documents to numbered words, and to sparse tables of counts."""
