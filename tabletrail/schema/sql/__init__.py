"""A plan as SQL and as a diagram."""
