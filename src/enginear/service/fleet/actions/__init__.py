"""Actions: what to do about a machine at Alarm or Check, and the outcome."""
