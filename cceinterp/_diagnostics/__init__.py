"""Findings: their data, their source locations, and their text and JSON forms."""
