"""Tries a check at the sizes where kernels break, and shrinks a failure to the smallest shape."""
