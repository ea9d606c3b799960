"""Instances, solutions, distance conventions and the verifier."""
