"""Random numbers within kernels. Each caller keeps its own state, so no result depends on a thread."""

import numpy as np

from ethgraph.graph.compiled import inlined, unsigned


@inlined
def below(state: np.ndarray, bound: int) -> int:
    """A whole number under `bound`, by a linear congruential generator's high bits. `state` is uint64 [1]."""
    state[0] = state[0] * unsigned(6364136223846793005) + unsigned(1442695040888963407)
    return int(np.int64((state[0] >> unsigned(32)) * unsigned(bound) >> unsigned(32)))
