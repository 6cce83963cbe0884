"""The checks that need many rows at once: balance, duplicates, leakage and shortcuts."""
