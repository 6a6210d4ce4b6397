"""Rewrites what the vendor's compiler takes and stock clang does not."""
