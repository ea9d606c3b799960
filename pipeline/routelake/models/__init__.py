"""Stored models: loading and fast prediction, with no training library imported."""
