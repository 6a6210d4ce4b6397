"""The statements of a Python or C++ source, as far as a repair needs them."""
