"""Machines, their recordings, labels and models, and the state derived from them. No HTTP is used here."""
