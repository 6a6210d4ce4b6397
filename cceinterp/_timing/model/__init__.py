"""When each instruction would start and end."""
