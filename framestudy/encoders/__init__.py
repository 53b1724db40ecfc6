"""Texts in, vectors out: pretrained networks, and the hardware that runs them."""
