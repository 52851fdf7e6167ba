"""What each listening point's model learns from, and which model is in use."""
