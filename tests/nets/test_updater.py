import copy

import pytest
import torch
from torch import nn

from rlrun.compilation.executor import Executor
from rlrun.config.compose import Composer
from rlrun.nets.dense import apply_linear
from rlrun.nets.layers import Convolutions, Dueling, NoisyLinear, ScaleGradient
from rlrun.nets.updater import Loss, TrainStep

pytestmark = pytest.mark.unit

RMSPROP = "algo.optimizer.name=rmsprop"


def create_train_step(*overrides):
    torch.manual_seed(0)
    net = nn.Sequential(nn.Conv2d(2, 3, 2), nn.Tanh(), nn.Flatten(), nn.Linear(12, 1))
    overrides = ["algo.lr=0.01", "algo.clip_norm=null", "algo.optimizer.eps=1e-3", *overrides]
    settings = Composer().compose_job(overrides).config.algo
    reference_net = copy.deepcopy(net)
    return (
        net,
        reference_net,
        TrainStep(net, lambda x: Loss(compute_loss(net, x), {}), settings, Executor()),
    )


def compute_loss(net, x):
    return (net(x) - 3).square().mean()


def create_batches():
    return torch.randn(12, 4, 2, 3, 3, generator=torch.Generator().manual_seed(1))


@pytest.mark.parametrize(
    ("overrides", "optimizer", "options", "clip"),
    [
        ([], "Adam", {}, None),
        (["algo.optimizer.name=radam"], "RAdam", {}, None),
        ([RMSPROP], "RMSprop", {"alpha": 0.95}, None),
        (
            [RMSPROP, "algo.optimizer.centered=true"],
            "RMSprop",
            {"alpha": 0.95, "centered": True},
            None,
        ),
        (["algo.clip_norm=0.1"], "Adam", {}, nn.utils.clip_grad_norm_),
        (["algo.clip_element=0.1"], "Adam", {}, nn.utils.clip_grad_value_),
    ],
)
def test_updates_match_torch_optim(overrides, optimizer, options, clip):
    net, reference_net, update = create_train_step(*overrides)
    reference = getattr(torch.optim, optimizer)(
        reference_net.parameters(), lr=0.01, eps=1e-3, **options
    )
    for x in create_batches():
        update(x)
        reference.zero_grad()
        compute_loss(reference_net, x).backward()
        if clip:
            clip(reference_net.parameters(), 0.1)
        reference.step()
    torch.testing.assert_close(net.state_dict(), reference_net.state_dict(), atol=1e-5, rtol=1e-3)


def test_rmsprop_with_epsilon_inside_the_root():
    net, reference_net, update = create_train_step(
        RMSPROP, "algo.optimizer={centered:true,eps_inside_root:true}"
    )
    update(create_batches()[0])
    compute_loss(reference_net, create_batches()[0]).backward()
    for new, old in zip(net.parameters(), reference_net.parameters(), strict=True):
        variance = 0.05 * old.grad**2 - (0.05 * old.grad) ** 2
        torch.testing.assert_close(new, old - 0.01 * old.grad / (variance + 1e-3).sqrt())


@pytest.mark.parametrize("has_bias", [True, False])
def test_a_onednn_linear_matches_torch(has_bias):
    inputs = [torch.randn(shape, requires_grad=True) for shape in [(64, 512), (128, 512), 128]]
    results = []
    for function in (apply_linear, nn.functional.linear):
        output = function(*inputs[:2], inputs[2] if has_bias else None)
        results.append([output, *torch.autograd.grad(output.sin().sum(), inputs[: 2 + has_bias])])
    torch.testing.assert_close(*results, atol=2e-3, rtol=1e-3)


def test_a_batch_in_chunks_has_the_same_features_and_gradients():
    layers, x = [nn.Conv2d(4, 2, 8, 8), nn.Flatten()], torch.randn(77, 4, 84, 84)
    sizes, results = [], []
    layers[0].register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
    for net in (nn.Sequential(*layers), Convolutions(*layers)):
        features = net(x)
        results.append([features, *torch.autograd.grad(features.sin().mean(), net.parameters())])
    assert sizes == [77, 26, 26, 25]
    torch.testing.assert_close(*results)


def test_dueling_subtracts_each_samples_own_mean_advantage():
    head = Dueling(lambda x: x[:, :1], lambda x: x[:, 1:], actions=2)
    assert head(torch.tensor([[10.0, 1, 3], [0, 8, 4]])).tolist() == [[9, 11], [2, -2]]


def test_noise_is_factorised_and_absent_until_sampled():
    layer, x = NoisyLinear(4, 3, sigma=0.5), torch.eye(4)
    noiseless = layer(x)
    torch.testing.assert_close(noiseless, layer.weight.T + layer.bias)
    layer.resample_noise()
    noise_in, noise_out = layer.noise.split([4, 3])
    torch.testing.assert_close(layer(x) - noiseless, 0.25 * torch.outer(noise_in + 1, noise_out))


def test_scale_gradient_changes_the_gradient_alone():
    x = torch.tensor(3.0, requires_grad=True)
    y = ScaleGradient(0.5)(x)
    assert (y.item(), torch.autograd.grad(y, x)[0].item()) == (3, 0.5)
