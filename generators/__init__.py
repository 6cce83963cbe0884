"""Scenes, their renderings, claim families and the seeded plan."""
