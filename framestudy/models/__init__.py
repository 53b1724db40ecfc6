"""The classifiers, a file for each, and how they are named and saved."""
