"""The debugger for editors, over the Debug Adapter Protocol."""
