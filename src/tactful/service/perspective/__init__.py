"""The routes that clients of the Perspective API call."""
