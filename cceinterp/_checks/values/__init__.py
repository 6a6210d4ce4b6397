"""Follows unwritten bytes through the data."""
