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
#: The log-odds of each in a typical offensive post: the medians over held-out English comments.
USUAL_ODDS = {"hate": -2.0, "insult": 0.3, "profanity": -1.1, "threat": -4.4, "severe": -3.5}
