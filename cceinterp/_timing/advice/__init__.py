"""What to change to make a kernel faster."""
