"""The study model, the planner, and one plain function per workflow rule."""
