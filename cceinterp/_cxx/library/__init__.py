"""What the vendor's compiler and runtime do for Ascend C."""
