"""Settings of the contract classifier."""

from pydantic import Field, PositiveInt

from ethgraph.settings.section import Section


class ClassifierSettings(Section):
    precision: float = Field(default=0.8, gt=0, le=1)
    """A usage or category is published only where it was right this often on held-out dapps."""
    trees: PositiveInt = 100
    """Trees in each fold's forest."""
    steps: PositiveInt = 70
    """Training steps of each graph network, for 1,000 labels. They grow with the labels' square root."""
