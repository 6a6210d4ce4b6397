"""The files that tell CI and colleagues about a whole run: SARIF, a baseline, coverage and a page."""
