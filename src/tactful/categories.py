"""The kinds of offence that a model can tell apart, and what Perspective calls them."""

TOXICITY = "TOXICITY"
ATTRIBUTES = {
    "IDENTITY_ATTACK": "hate",
    "INSULT": "insult",
    "PROFANITY": "profanity",
    "THREAT": "threat",
    "SEVERE_TOXICITY": "severe",
}
CATEGORIES = tuple(ATTRIBUTES.values())
