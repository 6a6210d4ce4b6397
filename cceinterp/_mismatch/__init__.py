"""What `assert_close` says of two arrays that differ: the pattern, a map, and the history of the first difference."""
