"""The engine's data as lines of text, and the terminal that they go to."""
