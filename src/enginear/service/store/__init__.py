"""The data folder and its database, with about one module for each table. All SQL and all paths are here."""
