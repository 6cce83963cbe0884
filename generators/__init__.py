"""Making rows: a seeded plan, scenes, and the families that word claims on them.

Start with docs/generators.md, then `family.py` and any one file of `families/`.
"""
