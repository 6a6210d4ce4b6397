"""The edits that may mend each kind of finding."""
