"""The HTTP layer: access control, the routes and their bodies. Messages become sentences here."""
