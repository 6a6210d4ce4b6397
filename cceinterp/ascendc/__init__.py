"""Ascend C in Python."""
