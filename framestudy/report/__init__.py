"""What the notebooks show, and how a run of them becomes a report."""
