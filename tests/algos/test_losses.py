"""Each loss, return and projection, against a slow reference computation."""

import functools
import math
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.distributions import Categorical, Normal, TanhTransform, TransformedDistribution

from rlrun.algos.c51 import project_distribution
from rlrun.buffers.replay import Batch
from rlrun.buffers.rollout import compute_lambda_returns
from rlrun.config.compose import Composer
from rlrun.experiment.trainer_builder import open_trainer
from rlrun.storage.run_directory import Run
from tests.helpers import get_probe_overrides

pytestmark = pytest.mark.unit

B = 5
given_seeds = given(seed=st.integers(0, 10**6))


@functools.cache
def _build_agent(*overrides):
    config = (
        Composer().compose_job([*overrides, "network.hidden=[8]", "network.normalize=false"]).config
    )
    with open_trainer(config, Run(Path("unused"))) as trainer:
        return trainer.agent


def create_random_agent(seed, *overrides):
    """Its online and target networks have unrelated weights."""
    agent = _build_agent(*overrides)
    torch.manual_seed(seed)
    with torch.no_grad():
        for network in (agent.model, getattr(agent, "target", agent.model)):
            for parameter in network.parameters():
                parameter.normal_(0, 0.4)
    return agent


def create_random_batch(features=4, action=None, reward_shape=()):
    return Batch(
        (torch.randn(B, features),),
        torch.randint(2, (B,)) if action is None else action,
        2 * torch.randn(B, *reward_shape),
        0.9 * torch.randint(2, (B,)),
        (torch.randn(B, features),),
        0.1 + torch.rand(B),
        torch.arange(B),
    )


def iterate_samples(agent, batch):
    """For each sample: its weight, reward, discount, the taken output, and both next outputs."""
    with torch.no_grad():
        current, online, target = (
            network(obs).double().numpy()
            for network, obs in [
                (agent.online, batch.obs),
                (agent.online, batch.next_obs),
                (agent.target, batch.next_obs),
            ]
        )
    for i in range(B):
        inputs = (batch.weight[i].item(), batch.reward[i].numpy(), batch.discount[i].item())
        yield *inputs, current[i][batch.action[i]], online[i], target[i]


def compute_huber(error, delta=1.0):
    return error**2 / 2 if abs(error) <= delta else delta * (abs(error) - delta / 2)


def compute_softmax(logits):
    return np.exp(logits) / np.exp(logits).sum(-1, keepdims=True)


def compute_reference_projection(returns, probs, support):
    spacing = support[1] - support[0]
    return [
        sum(
            probability * max(0, 1 - abs(np.clip(value, support[0], support[-1]) - atom) / spacing)
            for value, probability in zip(returns, probs, strict=True)
        )
        for atom in support
    ]


def approximate_value(value):
    return pytest.approx(value, rel=2e-4, abs=2e-4)


@pytest.mark.parametrize("double", [False, True])
@pytest.mark.parametrize("name", ["huber", "mse", "huber_after_weight"])
@given_seeds
def test_dqn(double, name, seed):
    agent = create_random_agent(
        seed, f"algo.double={double}", f"algo.loss={name}", "algo.dueling=true"
    )
    batch, losses, errors = create_random_batch(), [], []
    for weight, reward, discount, q, online, target in iterate_samples(agent, batch):
        error = q - reward - discount * target[(online if double else target).argmax()]
        expected_losses = {
            "huber": compute_huber(error),
            "mse": error**2,
            "huber_after_weight": compute_huber(error, 1 / weight),
        }
        losses.append(weight * expected_losses[name])
        errors.append(error)
    loss = agent.loss(batch)
    assert loss.total.item() == approximate_value(np.mean(losses))
    assert loss.errors.tolist() == approximate_value(errors)


@given_seeds
def test_projection(seed):
    rng, support = np.random.default_rng(seed), np.linspace(-3, 5, 9)
    returns = np.where(
        rng.random((B, 9)) < 0.3, rng.integers(-4, 7, (B, 9)), rng.normal(0, 4, (B, 9))
    )
    probs = compute_softmax(rng.normal(size=(B, 9)))
    expected = [
        compute_reference_projection(*pair, support) for pair in zip(returns, probs, strict=True)
    ]
    assert project_distribution(
        torch.tensor(returns), torch.tensor(probs), -3, 5
    ).numpy() == approximate_value(np.array(expected))


@pytest.mark.parametrize("algo", ["c51", "rainbow"])
@given_seeds
def test_c51(algo, seed):
    keys = ["algo.atoms=7", "algo.v_min=-3", "algo.v_max=3", "algo.head_hidden=[]"]
    agent, batch, losses = (
        create_random_agent(seed, f"algo={algo}", *keys),
        create_random_batch(),
        [],
    )
    support = np.linspace(-3, 3, 7)
    for weight, reward, discount, logits, online, target in iterate_samples(agent, batch):
        best = (compute_softmax(online if algo == "rainbow" else target) @ support).argmax()
        target_value = compute_reference_projection(
            reward + discount * support, compute_softmax(target[best]), support
        )
        losses.append(-weight * np.dot(target_value, np.log(compute_softmax(logits))))
    assert agent.loss(batch).total.item() == approximate_value(np.mean(losses))


@given_seeds
def test_qr_dqn(seed):
    agent, batch, total = (
        create_random_agent(seed, "algo=qr_dqn", "algo.quantiles=4"),
        create_random_batch(),
        0,
    )
    for weight, reward, discount, quantiles, _, target in iterate_samples(agent, batch):
        for index, estimate in enumerate(quantiles):
            for target_value in reward + discount * target[target.mean(1).argmax()]:
                asymmetry = abs((index + 0.5) / 4 - (target_value < estimate))
                total += weight * asymmetry * compute_huber(target_value - estimate) / 4
    assert agent.loss(batch).total.item() == approximate_value(total / B)


@given_seeds
def test_qdu(seed):
    agent = create_random_agent(seed, "algo=qdu", "algo.death_weight=3")
    batch, total = create_random_batch(reward_shape=(2,)), 0
    for weight, (reward, death), discount, (q, d, u), _, target in iterate_samples(agent, batch):
        next_q, next_d, _ = target[target[:, 2].argmax()]
        y_q, y_d = reward + discount * next_q, death + discount * next_d
        total += weight * (
            compute_huber(q - y_q) + compute_huber(d - y_d) + compute_huber(u - (y_q - 3 * y_d))
        )
    assert agent.loss(batch).total.item() == approximate_value(total / B)


@given_seeds
def test_gae(seed):
    rng, gamma, lam = np.random.default_rng(seed), 0.9, 0.8
    reward, value, next_value = rng.normal(size=(3, 9, 2))
    stop = rng.random((9, 2)) < 0.25
    next_value[:-1] = np.where(stop[:-1], next_value[:-1], value[1:])
    expected = np.zeros((9, 2))
    for start, env in np.ndindex(9, 2):
        for t in range(start, 9):
            delta = reward[t, env] + gamma * next_value[t, env] - value[t, env]
            expected[start, env] += (gamma * lam) ** (t - start) * delta
            if stop[t, env]:
                break
    assert compute_lambda_returns(
        reward, next_value, stop, gamma, lam
    ) - value == approximate_value(expected)


@given_seeds
def test_pqn(seed):
    agent = create_random_agent(seed, "algo=pqn")
    obs, action, returns = (torch.randn(B, 4),), torch.randint(2, (B,)), torch.randn(B)
    table = agent.model.net(obs).tolist()
    losses = [(table[i][action[i]] - returns[i].item()) ** 2 / 2 for i in range(B)]
    assert agent.loss(obs, (action, returns)).total.item() == approximate_value(np.mean(losses))


@pytest.mark.parametrize("kind", ["multi_discrete", "constant_sigma", "softplus_sigma"])
@given_seeds
def test_ppo(kind, seed):
    keys = get_probe_overrides("Aim", form="multi_discrete" if kind == "multi_discrete" else "far")
    keys += ["algo.log_sigma=null", "algo.tanh_mean=true"] * (kind == "softplus_sigma")
    keys += [
        "algo.clip=0.3",
        "algo.clip_value=0.2",
        "algo.value_coef=0.25",
        "algo.entropy_coef=0.1",
    ]
    agent = create_random_agent(seed, "algo=ppo", *keys)
    obs = (torch.randn(B, 1),)
    outputs, value = (x.detach() for x in agent.model.compute_policy_and_value(obs))
    if kind == "multi_discrete":
        parts = [Categorical(logits=outputs[:, :2]), Categorical(logits=outputs[:, 4:])]
    elif kind == "constant_sigma":
        sigma = agent.model.distribution.log_sigma.detach().exp()
        parts = [Normal(outputs[:, i], sigma[i]) for i in range(2)]
    else:
        parts = [Normal(outputs[:, i].tanh(), outputs[:, 2 + i].exp().log1p()) for i in range(2)]
    action = torch.stack([part.sample() for part in parts], 1)
    log_prob = sum(part.log_prob(action[:, i]) for i, part in enumerate(parts))
    entropy = sum(part.entropy() for part in parts)
    old_log_prob, old_value = log_prob + 0.4 * torch.randn(B), value + 0.4 * torch.randn(B)
    advantage, returns = torch.randn(2, B)

    total = 0
    for i, a in enumerate(((advantage - advantage.mean()) / advantage.std()).tolist()):
        ratio = math.exp(log_prob[i] - old_log_prob[i])
        clipped = old_value[i] + min(max(value[i] - old_value[i], -0.2), 0.2)
        total -= min(ratio * a, min(max(ratio, 0.7), 1.3) * a) + 0.1 * entropy[i]
        total += 0.25 * max((value[i] - returns[i]) ** 2, (clipped - returns[i]) ** 2)
    loss = agent.loss(obs, (action, old_log_prob, old_value, advantage, returns))
    assert loss.total.item() == approximate_value(total.item() / B)


@given_seeds
def test_sac(seed):
    agent = create_random_agent(seed, "algo=sac", *get_probe_overrides("Aim", form="far"))
    model, batch = agent.model, create_random_batch(1, action=2 * torch.rand(B, 2) - 1)
    noise, log_temperature = 0.5 * torch.randn(B, 2), model.log_temperature[0].item()

    def compute_soft_values(obs, critics):
        mean, log_sigma = model.actor(obs).double().chunk(2, 1)
        sigma = log_sigma.clamp(max=2).exp()
        action = (mean + sigma * noise).tanh()
        policy = TransformedDistribution(Normal(mean, sigma), TanhTransform())
        log_prob = policy.log_prob(action).sum(1)
        min_q = [min(pair) for pair in critics(obs, action.float()).tolist()]
        return np.array(min_q) - math.exp(log_temperature) * log_prob.detach().numpy(), log_prob

    next_values, _ = compute_soft_values(batch.next_obs, agent.target)
    total = sum(
        batch.weight[i] * (q - batch.reward[i] - batch.discount[i] * next_values[i]) ** 2 / 2
        for i, pair in enumerate(model.critics(batch.obs, batch.action).tolist())
        for q in pair
    )
    assert agent.compute_critic_loss(batch, noise).total.item() == approximate_value(
        total.item() / B
    )

    values, log_prob = compute_soft_values(batch.obs, model.critics)
    expected = -values.mean() - log_temperature * (log_prob.mean().item() - 2)
    assert agent.compute_actor_loss(batch.obs, noise).total.item() == approximate_value(expected)
