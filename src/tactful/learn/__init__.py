"""Learners: each turns examples and its settings into a scorer."""
