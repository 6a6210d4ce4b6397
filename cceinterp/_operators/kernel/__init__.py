"""The kernel of an operator, built as the vendor would build it for one set of types and one tiling key."""
