"""Polls of GM, found by experiment: docs/machine.md has the rule.

A small read is shown the old value of what another core has written with no ordering (../small_writes). If the reader
goes on, that was a race (suspects). If it keeps looking (readings, mirrors), it is paused, and once no core can move
(stalls) it is given the writes one at a time (delivery). polls ties these together, and explanation words a broken
protocol.
"""
