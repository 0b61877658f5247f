"""Arabic preprocessing, one decision for each substitution."""
