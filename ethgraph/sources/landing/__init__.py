"""The files source: what `import` has cleaned into `landing/`.

A file goes through `recognition` (by `layouts`) and `cleaning` (by `fields` and `spelling`) into pieces,
as `cleaners` arranges. `intake` admits those to `landing` and its `catalog`, where `placement` places
the rows that have no time. `merging` makes one period of them, and `facts` hands over what belongs to no
period.
"""

from ethgraph.home import Home
from ethgraph.sources.landing.source import Landing
from ethgraph.sources.source import Source


def open_source(home: Home) -> Source:
    return Landing(home)
