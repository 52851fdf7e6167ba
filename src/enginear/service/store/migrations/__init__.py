"""Numbered steps, each from the version before it. They run in one transaction, so a kill changes nothing.

A step works on plain rows and imports none of today's classes, so it always writes the same. To change the
tables, change `schema.py` and add a step, or extend the last one if no release has written its version yet.
"""

from enginear.service.store.migrations import to_version2, to_version3

STEPS = {2: to_version2.migrate, 3: to_version3.migrate}  # by the version that each one reaches
