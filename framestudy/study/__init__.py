"""A study: from its settings to predictions and labels, by way of cached jobs."""
