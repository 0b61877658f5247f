"""The cascade: n-grams for every post, and an encoder for those that they leave in doubt."""
