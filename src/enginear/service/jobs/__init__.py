"""Background work. Pending work is stored, so it survives a crash."""
