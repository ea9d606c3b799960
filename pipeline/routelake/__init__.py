"""A laboratory for vehicle-routing heuristics."""
