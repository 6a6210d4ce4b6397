"""The stepping debugger.

The recorder turns a launch into a timeline of moments, and a session moves along that timeline. Commands are text in
and text out; only console.py and prompt.py know of a terminal.
"""
