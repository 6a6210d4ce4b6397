"""The variables of a compiled kernel, for the debugger."""
