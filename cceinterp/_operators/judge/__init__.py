"""Gives each operator project one verdict against a KernelBench-style reference."""
