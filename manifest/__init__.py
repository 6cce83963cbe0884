"""Recipes, building, pinning, verifying and publishing releases."""
