"""Reviewing rows: the file of decisions, the random draw, and the page that a person reads."""
