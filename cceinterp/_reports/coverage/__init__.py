"""Which lines of the kernels ran, and which never did."""
