"""The state of a recording and of a machine, and telling the outputs when it changes."""
