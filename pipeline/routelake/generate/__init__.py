"""Seeded instance families."""
