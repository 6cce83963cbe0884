"""A user's own tables as scenes: from a file's cells to its layout, its sheets and the rows that they ground."""
