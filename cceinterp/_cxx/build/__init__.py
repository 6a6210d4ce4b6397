"""From C++ sources to programs for the host."""
