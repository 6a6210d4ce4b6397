"""The happens-before checker and the explanations of what it finds."""
