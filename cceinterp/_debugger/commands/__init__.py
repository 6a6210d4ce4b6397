"""The command language: each command reads its text, asks the engine, and shows the answer."""
