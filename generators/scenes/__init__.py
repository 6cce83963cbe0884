"""Typed facts, and the text that renders them."""
