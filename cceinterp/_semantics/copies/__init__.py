"""Data movement. Elements are bytes wherever they can be, so that definedness stays exact to the byte."""

BLOCK = 32  # bytes
FRACTAL = 512  # bytes, which are ROWS blocks
ROWS = 16


def blocks_for(size: int) -> int:
    """How many blocks hold `size` bytes."""
    return -(-size // BLOCK)
