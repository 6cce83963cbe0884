"""Checking claims with a selector, its tools and a verifier."""
