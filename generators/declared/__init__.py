"""The generating half of a declared toolset: from its author's scenes and claims to families and their twins."""
