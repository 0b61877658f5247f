"""Tables, their labels, and the public corpora."""
