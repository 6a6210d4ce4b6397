"""The instruction sets as data: one folder of TOML files per target (docs/architecture.md)."""
