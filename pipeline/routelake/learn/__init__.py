"""Training, explanations and statistics."""
