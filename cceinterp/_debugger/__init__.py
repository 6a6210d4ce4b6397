"""The stepping debugger.

The recorder turns a launch into a journal of moments, and a session moves along that journal. Commands are text in
and text out; only console.py and prompt.py know of a terminal.
"""
