"""The moderation server and its page."""
