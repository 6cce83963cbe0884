"""Scoring a selector on claims whose answers are known."""
