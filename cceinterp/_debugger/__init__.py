"""The stepping debugger.

The engine moves along the journal of a launch and returns data, the terminal turns that into text, and the commands
join the two.
"""
