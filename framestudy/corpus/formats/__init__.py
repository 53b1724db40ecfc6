"""A file for each format, and what they share."""
