"""Where a value came from: a tape of every commit, and the slice of it that one element depends on."""
