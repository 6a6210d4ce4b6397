"""Runs a built program in a child process, and serves its calls."""
