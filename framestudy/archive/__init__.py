"""With no report: train a model, and label an archive with it."""
