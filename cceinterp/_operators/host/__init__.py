"""The host side of an operator: its build against our stand-ins, and the process that runs its functions."""
