"""The commands. Each parses its options, calls a function of a layer below, and prints."""
