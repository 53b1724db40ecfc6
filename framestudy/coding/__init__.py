"""The random sample that people code: its design, and its sheet."""
