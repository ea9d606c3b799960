"""Solution metrics, instance features and edge features."""
