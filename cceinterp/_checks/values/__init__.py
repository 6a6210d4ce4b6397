"""Checks of what the data holds: undefined bytes, infinities and NaNs, and modes and strides that change it."""
