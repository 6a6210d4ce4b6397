"""Operator projects: running them, sweeping their shapes, and judging them against references."""
