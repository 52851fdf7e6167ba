"""Sensors: what people do with them, what they are given, and what they report."""
