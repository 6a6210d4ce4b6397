"""The cube unit, and the ways out of L0C."""
