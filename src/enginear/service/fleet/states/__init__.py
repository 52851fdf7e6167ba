"""Derive the state of a recording and of a machine, and announce changes to the outputs."""
