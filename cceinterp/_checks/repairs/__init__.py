"""What would order the two sides of a race, and where in the source it belongs."""
