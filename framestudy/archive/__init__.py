"""Outside any study: train a model, and label an archive with it."""
