import numba
import numpy as np
import pytest
import torch

from ethgraph.graph.adjacency import Pairs, build_graph
from ethgraph.graph.sampler import ALL, Sampler
from ethgraph.nn.encoder import Encoder, EncoderShape
from ethgraph.nn.norm import Norm
from ethgraph.nn.reference import reference_forward

VARIANTS = {
    "paper": {},
    "projected": {"project_inputs": True, "residual": True},
    "homogeneous": {"homogeneous": True, "batch_norm": False, "dropout": 0.0},
}


def setting(graph, fanouts=(4, 3, 2), **options):
    torch.manual_seed(0)
    shape = EncoderShape(7, 4, width=16, layers=len(fanouts), **options)
    table = np.random.default_rng(0).standard_normal((graph.nodes, 7), np.float32)

    def features_of(contracts, wallets):
        return table[contracts], table[wallets, :4]

    return Encoder(shape), Sampler(graph, fanouts, homogeneous=shape.homogeneous), features_of


def encode(encoder, sampler, features_of, seeds, seed=0):
    batch = sampler.sample(seeds, seed)
    return encoder(batch, *features_of(batch.contracts, batch.wallets))


def test_the_embedding_is_the_sum_of_the_layers_run_on_the_whole_graph(graph):
    encoder, sampler, features_of = setting(graph, (ALL, ALL, ALL))
    encoder.eval()
    whole = sampler.sample(np.arange(graph.nodes))
    inputs, expected = [torch.from_numpy(x) for x in features_of(whole.contracts, whole.wallets)], 0
    for layer, norm, block in zip(encoder.layers, encoder.norms, whole.blocks, strict=True):
        rows = norm.plainly(
            reference_forward(layer, block, inputs, torch.tensor(block.edge_features).log1p()), 30
        )
        inputs, expected = rows.split([30, 270]), expected + rows

    seeds = [250, 7, 0, 250, 31]
    torch.testing.assert_close(
        encode(encoder, sampler, features_of, seeds), expected[seeds], atol=1e-3, rtol=1e-4
    )


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_embedding_does_not_depend_on_its_batch(graph, variant):
    encoder, *rest = setting(graph, **VARIANTS[variant])
    together = encode(encoder.eval(), *rest, np.arange(graph.nodes))

    for node in (0, 5, 17, 100, 222):
        assert torch.equal(encode(encoder, *rest, [node])[0], together[node])


def test_training_gives_the_same_bits_on_any_number_of_threads(monkeypatch):
    random = np.random.default_rng(0)
    sender, recipient = random.integers(50, 20_000, 60_000), (50 * random.random(60_000) ** 3).astype(int)
    ones = np.ones(60_000)
    graph = build_graph(Pairs(sender, recipient, random.random(60_000) < 0.2, ones, ones), 50, 20_000)

    def trained(threads):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        torch.set_num_threads(threads)
        encoder, *rest = setting(graph, (3000, 3000), residual=True, project_inputs=True)
        optimiser = torch.optim.Adam(encoder.parameters(), lr=0.01)
        for step in range(2):
            optimiser.zero_grad()
            encode(encoder, *rest, np.arange(0, 20_000, 2).repeat(2), step).square().mean().backward()
            optimiser.step()
        return encoder.state_dict()

    before = torch.get_num_threads()
    try:
        torch.testing.assert_close(trained(1), trained(3), atol=0, rtol=0)
    finally:
        torch.set_num_threads(before)


def test_a_batch_of_another_depth_is_refused(graph):
    encoder, _, features_of = setting(graph)

    with pytest.raises(ValueError, match="3 layers"):
        encode(encoder, Sampler(graph, [2]), features_of, [5])


@pytest.mark.parametrize(("rows", "contracts"), [(9000, 300), (40, 1), (40, 0), (40, 40)])
@pytest.mark.parametrize(("batch_norm", "activate", "training"), [(1, 1, 1), (1, 0, 1), (1, 1, 0), (0, 1, 1)])
def test_the_fused_norm_agrees_with_torchs(rows, contracts, batch_norm, activate, training):
    results = []
    for method in (Norm.forward, Norm.plainly):
        torch.manual_seed(0)
        norm = Norm(16, bool(batch_norm), bool(activate), 0.0).train(bool(training))
        for tensor in norm.state_dict().values():
            tensor.uniform_(0.5, 2)
        x = (3 * torch.randn(rows, 16) + 2).requires_grad_()
        out = method(norm, x, contracts)
        out.backward(torch.randn(out.shape) / rows**0.5)
        results.append([out, x.grad, norm.weight.grad, norm.bias.grad, norm.running_mean, norm.running_var])

    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


def test_dropout_drops_its_share_afresh_and_passes_no_gradient_there():
    torch.manual_seed(0)
    norm, x = Norm(16, False, True, 0.25), torch.ones(20_000, 16, requires_grad=True)
    out = norm(x, 5000)
    out.sum().backward()
    dropped = (out == 0).float()

    assert out.unique().tolist() == pytest.approx([0, 4 / 3], abs=1e-4)
    assert dropped.mean(0).tolist() == pytest.approx([0.25] * 16, abs=0.015)
    assert (torch.corrcoef(dropped.T) - torch.eye(16)).abs().max() < 0.04
    assert (dropped * (norm(x, 5000) == 0)).mean().item() == pytest.approx(0.25**2, abs=0.005)
    torch.testing.assert_close(x.grad, out.detach())
