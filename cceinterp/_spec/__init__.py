"""Reads and validates isa/."""
