"""Flags, barriers, unit flags, mutexes and cross-core signals."""
