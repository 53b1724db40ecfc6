"""Files in, one table of texts out."""
