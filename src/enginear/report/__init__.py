"""Printable reports. Each is one HTML file that needs no network."""
