"""The host pass: from the sources of a whole program to an executable that runs their `main`."""
