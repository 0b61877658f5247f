"""Measuring models and other systems against labels."""
