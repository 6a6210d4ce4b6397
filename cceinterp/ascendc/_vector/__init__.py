"""The calls of the vector unit."""
