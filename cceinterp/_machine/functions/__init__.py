"""Vector functions: a front end traces one whole, and it runs as one instruction of PIPE_V."""
