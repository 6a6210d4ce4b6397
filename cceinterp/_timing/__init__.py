"""The cycle estimate, the profile and the trace."""
