"""Checks of Ascend C's tensors and queues that the device does not make."""
