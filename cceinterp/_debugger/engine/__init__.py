"""Moves through a launch and answers questions about it with data. It knows no command and no terminal."""
