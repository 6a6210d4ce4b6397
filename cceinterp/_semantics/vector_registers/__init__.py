"""What the instructions of a vector function do. _machine/functions/actions.py has what they return."""
