"""What each contract does: a graph network blended with a forest, which may abstain."""

from ethgraph.models.classifier.scoring import Classification, classify, score
from ethgraph.models.classifier.training import train

__all__ = ["Classification", "classify", "score", "train"]
