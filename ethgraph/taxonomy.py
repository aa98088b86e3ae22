"""The categories that a contract can have."""

CATEGORIES = (
    "defi",
    "exchanges",
    "games",
    "gambling",
    "marketplace",
    "high-risk",
    "social",
    "collectibles",
    "other",
)
