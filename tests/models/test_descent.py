import copy

import torch

from ethgraph.models.descent import Descent
from ethgraph.models.threads import seeded


def test_it_takes_the_steps_of_torchs_adamw_and_leaves_unused_and_frozen_weights_alone():
    with seeded():
        ours, rows = torch.nn.ModuleList(torch.nn.Linear(5, 5) for _ in range(3)), torch.randn(7, 5)
    ours[0].bias.requires_grad_(False)
    theirs, first = copy.deepcopy(ours), copy.deepcopy(ours)
    descent = Descent(ours.parameters(), 0.2)
    optimiser = torch.optim.AdamW(theirs.parameters(), weight_decay=0.2, fused=True)

    def loss(layers, step):
        return (layers[1](layers[0](rows)) if step % 2 else layers[0](rows)).square().mean()

    for step, rate in enumerate((0.1, 0.05, 0.2, 0.01)):
        descent.step(loss(ours, step), rate)
        optimiser.param_groups[0]["lr"] = rate
        optimiser.zero_grad()
        loss(theirs, step).backward()
        optimiser.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=0)
    moved = {name for name, x in first.state_dict().items() if not x.equal(ours.state_dict()[name])}
    assert moved == {"0.weight", "1.weight", "1.bias"}
