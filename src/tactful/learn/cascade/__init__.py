"""Training the cascade: its teachers, its encoder, and how the encoder and the n-grams share the work."""
