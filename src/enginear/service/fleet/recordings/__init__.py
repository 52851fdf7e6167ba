"""Recordings: taking them in, and what people change of them."""
