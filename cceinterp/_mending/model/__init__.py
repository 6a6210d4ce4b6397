"""A recorded launch, and what it would have been with more or less synchronisation."""
