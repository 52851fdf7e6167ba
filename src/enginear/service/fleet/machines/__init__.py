"""Machines and their types: adding, changing, importing and exporting them."""
