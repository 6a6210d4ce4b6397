"""The journal of a launch: what each instruction changed, so that any moment of it can be looked at again."""
