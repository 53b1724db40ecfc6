"""Frames by sentence: none, one or two, from a model that never saw a sentence without a frame."""
