"""The profile and the trace."""
