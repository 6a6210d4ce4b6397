"""The page of `--html`."""
