"""Proof of each row and of the whole set. Nothing here imports the generators."""
