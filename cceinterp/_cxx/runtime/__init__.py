"""Runs a whole program: its `main` is a process, whose ACL calls and launches act on a Device."""
