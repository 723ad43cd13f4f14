"""The losses of the algorithms in `DERIVED_ALGOS`, against slow reference computations."""

import copy
import math

import numpy as np
import pytest
import torch
from torch.distributions import Categorical, Normal, TanhTransform, TransformedDistribution

import rlrun
from rlrun.nets.batch_renorm import BatchRenorm
from tests.algos.test_losses import (
    B,
    approximate_value,
    compute_huber,
    compute_softmax,
    create_random_agent,
    create_random_batch,
    iterate_samples,
)
from tests.helpers import get_probe_overrides, get_small_overrides

each_seed = pytest.mark.parametrize("seed", range(4))
TWO_ACTIONS = get_probe_overrides("Aim", form="far")
SMALL_IQN = ["algo.quantiles=3", "algo.target_quantiles=4", "algo.acting_quantiles=2"]
SMALL_IQN += ["algo.cosines=5", "algo.kappa=0.5"]
MUNCHAUSEN = ["algo.temperature=0.2", "algo.munchausen_scale=0.8", "algo.munchausen_clip=0.3"]


def compute_quantile_loss(quantiles, levels, targets, kappa=1.0):
    return sum(
        abs(level - (target < estimate)) * compute_huber(target - estimate, kappa) / kappa
        for estimate, level in zip(quantiles, levels, strict=True)
        for target in targets
    ) / len(targets)


@torch.no_grad()
def compute_implicit_quantiles(network, obs, levels):
    """`[levels, actions]` for one observation."""
    torso, head = network
    rows = []
    for level in levels:
        cosines = torch.tensor([[math.cos(math.pi * i * level) for i in range(1, 6)]])
        rows.append(head.head(torso((obs[None],)) * head.embedding(cosines).relu())[0])
    return torch.stack(rows).double().numpy()


def compute_munchausen_target(reward, discount, action, q_values, next_samples):
    """`next_samples` is `[samples, actions]`."""
    bonus = max(0.2 * math.log(compute_softmax(q_values / 0.2)[action]), -0.3)
    policy = compute_softmax(next_samples.mean(0) / 0.2)
    return reward + 0.8 * bonus + discount * (next_samples - 0.2 * np.log(policy)) @ policy


def create_quantile_case(seed, *overrides):
    agent, batch = create_random_agent(seed, *overrides, *SMALL_IQN), create_random_batch()
    agent.levels.resample_levels()
    return agent, batch, agent.levels.online.tolist(), agent.levels.target.tolist()


@pytest.mark.unit
@each_seed
@pytest.mark.parametrize("double", [False, True])
def test_iqn(double, seed):
    agent, batch, levels, target_levels = create_quantile_case(seed, "algo=iqn", f"algo.{double=}")
    losses = []
    for i, (obs, next_obs) in enumerate(zip(batch.obs[0], batch.next_obs[0], strict=True)):
        selector = agent.online if double else agent.target
        best = compute_implicit_quantiles(selector, next_obs, [0.25, 0.75]).mean(0).argmax()
        following = compute_implicit_quantiles(agent.target, next_obs, target_levels[i])[:, best]
        targets = batch.reward[i].item() + batch.discount[i].item() * following
        quantiles = compute_implicit_quantiles(agent.online, obs, levels[i])[:, batch.action[i]]
        losses.append(compute_quantile_loss(quantiles, levels[i], targets, 0.5))
    loss = agent.loss(batch)
    assert loss.total.item() == approximate_value(np.mean(batch.weight.numpy() * losses))
    assert loss.errors.tolist() == approximate_value(losses)


@pytest.mark.unit
@each_seed
def test_munchausen_dqn(seed):
    agent = create_random_agent(seed, "algo=munchausen_dqn", "algo.loss=huber", *MUNCHAUSEN)
    batch, losses = create_random_batch(), []
    q_values = agent.target(batch.obs).double().numpy()
    for i, (weight, reward, discount, q, _, following) in enumerate(iterate_samples(agent, batch)):
        [target] = compute_munchausen_target(
            reward, discount, batch.action[i], q_values[i], following[None]
        )
        losses.append(weight * compute_huber(q - target))
    assert agent.loss(batch).total.item() == approximate_value(np.mean(losses))


@pytest.mark.unit
@each_seed
def test_btr(seed):
    agent, batch, levels, target_levels = create_quantile_case(seed, "algo=btr", *MUNCHAUSEN)
    losses, errors = [], []
    for i, action in enumerate(batch.action.tolist()):
        outputs = compute_implicit_quantiles(agent.online, batch.obs[0][i], levels[i])
        following = compute_implicit_quantiles(agent.target, batch.next_obs[0][i], target_levels[i])
        targets = compute_munchausen_target(
            batch.reward[i].item(), batch.discount[i].item(), action, outputs.mean(0), following
        )
        losses.append(compute_quantile_loss(outputs[:, action], levels[i], targets, 0.5))
        errors.append(sum(np.abs(targets - estimate).mean() for estimate in outputs[:, action]))
    loss = agent.loss(batch)
    assert loss.total.item() == approximate_value(np.mean(batch.weight.numpy() * losses))
    assert loss.errors.tolist() == approximate_value(errors)


def create_continuous_case(seed, *overrides):
    agent = create_random_agent(seed, *overrides, *TWO_ACTIONS)
    return agent, create_random_batch(1, action=2 * torch.rand(B, 2) - 1), torch.randn(B, 2)


def sample_soft_policy(model, outputs, noise):
    """The actions, and the temperature times their log-probability."""
    mean, log_sigma = outputs.detach().double().chunk(2, 1)
    normal = Normal(mean, log_sigma.clamp(max=2).exp())
    transform = TanhTransform(cache_size=1)
    action = transform(mean + normal.scale * noise)
    log_prob = TransformedDistribution(normal, transform).log_prob(action).sum(1)
    return action.float(), model.log_temperature[0].exp().item() * log_prob.numpy()


@pytest.mark.unit
@each_seed
@pytest.mark.parametrize(("algo", "sigma", "critic_count"), [("td3", 0.2, 2), ("ddpg", 0, 1)])
def test_td3_and_ddpg(algo, sigma, critic_count, seed):
    agent, batch, noise = create_continuous_case(seed, f"algo={algo}")
    model, noise = agent.model, 3 * noise
    for parameter in agent.target_actor.parameters():
        parameter.normal_(0, 0.6)
    mean = agent.target_actor(batch.next_obs).tanh().numpy()
    next_action = np.clip(mean + np.clip(sigma * noise.numpy(), -0.5, 0.5), -1, 1)
    next_q = agent.target(batch.next_obs, torch.from_numpy(next_action)).tolist()
    total = sum(
        batch.weight[i] * (q - batch.reward[i] - batch.discount[i] * min(next_q[i])) ** 2
        for i, row in enumerate(model.critics(batch.obs, batch.action).tolist())
        for q in row
    )
    assert len(next_q[0]) == critic_count
    loss = agent.compute_critic_loss(batch, noise)
    assert loss.total.item() == approximate_value(total.item() / B)
    first_q = model.critics(batch.obs, model.actor(batch.obs).tanh())[:, 0]
    loss = agent.compute_actor_loss(batch.obs, noise)
    assert loss.total.item() == approximate_value(-first_q.mean().item())


@pytest.mark.unit
@each_seed
def test_tqc(seed):
    keys = ["algo=tqc", "algo.critics=3", "algo.quantiles=4", "algo.dropped_quantiles=1"]
    agent, batch, noise = create_continuous_case(seed, *keys)
    model, total = agent.model, 0
    next_action, penalty = sample_soft_policy(model, model.actor(batch.next_obs), noise)
    pooled = agent.target(batch.next_obs, next_action).tolist()
    for i, critics in enumerate(model.critics(batch.obs, batch.action).view(B, 3, 4).tolist()):
        kept = np.array(sorted(pooled[i])[:9])
        targets = batch.reward[i].item() + batch.discount[i].item() * (kept - penalty[i])
        for quantiles in critics:
            loss = compute_quantile_loss(quantiles, [0.125, 0.375, 0.625, 0.875], targets)
            total += batch.weight[i].item() * loss / 12
    assert agent.compute_critic_loss(batch, noise).total.item() == approximate_value(total / B)

    action, penalty = sample_soft_policy(model, model.actor(batch.obs), noise)
    expected = penalty.mean() - model.critics(batch.obs, action).mean().item()
    metrics = agent.compute_actor_loss(batch.obs, noise).metrics
    assert metrics["actor_loss"].item() == approximate_value(expected)


def replace_with_batch_norm(network, training):
    """A copy of `network` with torch's own BatchNorm layers."""
    network = copy.deepcopy(network)
    for parent in list(network.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, BatchRenorm):
                norm = torch.nn.BatchNorm1d(len(layer.bias), eps=1e-3)
                norm.weight, norm.bias = layer.weight, layer.bias
                norm.running_mean, norm.running_var = layer.moments.clone()
                parent.add_module(name, norm)
    return network.train(training)


@pytest.mark.unit
@each_seed
def test_crossq(seed):
    agent, batch, noise = create_continuous_case(seed, "algo=crossq")
    model = agent.model
    outputs = replace_with_batch_norm(model.actor, training=False)(batch.next_obs)
    next_action, penalty = sample_soft_policy(model, outputs, noise)
    obs, action = torch.cat([*batch.obs, *batch.next_obs]), torch.cat([batch.action, next_action])
    rows = replace_with_batch_norm(model.critics, training=True)((obs,), action).tolist()
    targets = batch.reward.numpy() + batch.discount.numpy() * (np.min(rows[B:], 1) - penalty)
    total = sum(batch.weight[i] * (q - targets[i]) ** 2 / 2 for i in range(B) for q in rows[i])
    loss = agent.compute_critic_loss(batch, noise)
    assert loss.total.item() == approximate_value(total.item() / B)
    assert agent.target_networks == []

    outputs = replace_with_batch_norm(model.actor, training=True)(batch.obs)
    action, penalty = sample_soft_policy(model, outputs, noise)
    q = replace_with_batch_norm(model.critics, training=False)(batch.obs, action).amin(1)
    metrics = agent.compute_actor_loss(batch.obs, noise).metrics
    assert metrics["actor_loss"].item() == approximate_value(penalty.mean() - q.mean().item())


@pytest.mark.unit
@each_seed
def test_a2c_gradient(seed):
    agent = create_random_agent(seed, "algo=a2c", "algo.entropy_coef=0.1")
    obs, action = (torch.randn(B, 4),), torch.randint(2, (B, 1))
    advantage, returns = torch.randn(2, B)
    logits, value = agent.model.compute_policy_and_value(obs)
    policy = Categorical(logits=logits)
    log_prob = policy.log_prob(action[:, 0])
    expected = (0.5 * (value - returns) ** 2 - log_prob * advantage - 0.1 * policy.entropy()).mean()
    actual = agent.loss(obs, (action, log_prob.detach(), value.detach(), advantage, returns)).total
    parameters = list(agent.model.parameters())
    torch.testing.assert_close(*(torch.autograd.grad(x, parameters) for x in (actual, expected)))


@pytest.mark.unit
@each_seed
def test_ppo_rnd(seed):
    keys = ["algo.predictor_fraction=0.4", "algo.normalize_advantage=none"]
    agent = create_random_agent(seed, "algo=ppo_rnd", *keys)
    model, obs, action = agent.model, (torch.randn(B, 4),), torch.randint(2, (B, 1))
    advantage, returns, intrinsic_returns = torch.randn(3, B)
    logits, value = model.compute_policy_and_value(obs)
    log_prob = Categorical(logits=logits).log_prob(action[:, 0])
    intrinsic_value = model.intrinsic_critic(model.critic_torso(obs))[:, 0]
    errors = model.distillation.predictor(obs) - model.distillation.target(obs)
    value_loss = ((value - returns) ** 2 + (intrinsic_value - intrinsic_returns) ** 2).mean()
    expected = 0.5 * value_loss - advantage.mean() + errors[:2].square().mean()
    loss = agent.loss(obs, (action, log_prob, value, advantage, returns, intrinsic_returns))
    assert loss.total.item() == approximate_value(expected.item())


def test_intrinsic_returns_continue_through_terminations_and_bootstrap_at_time_limits(monkeypatch):
    from rlrun.algos.ppo_rnd import PPORND

    compute_targets, all_sums, running_sums, ends = PPORND.compute_targets, [], [0] * 4, set()

    def check_targets(agent):
        targets, rollout, model = compute_targets(agent), agent.rollout, agent.model
        _, _, value, advantage, returns, actual = (x.numpy() for x in targets)
        current = torch.from_numpy(rollout.obs[0])
        following = torch.cat([current[4:], current[-4:]])
        following[rollout.final_slots] = torch.from_numpy(*rollout.concatenate_final_observations())
        novelty = model.distillation((following,)).tolist()
        values, next_values = (
            model.compute_intrinsic_value(model.encoder((x,))).numpy() for x in (current, following)
        )
        for slot, reward in enumerate(novelty):
            running_sums[slot % 4] = 0.8 * running_sums[slot % 4] + reward
            all_sums.append(running_sums[slot % 4])
        deltas = np.array(novelty) / np.std(all_sums) + 0.8 * next_values - values
        expected = np.zeros(32)
        for start in range(32):
            for step, slot in enumerate(range(start, 32, 4)):
                expected[start] += (0.8 * 0.95) ** step * deltas[slot]
                ends.add((rollout.done[slot], rollout.terminal[slot]))
                if rollout.done[slot] and not rollout.terminal[slot]:
                    break
        assert actual - values == approximate_value(expected)
        assert advantage == approximate_value(2 * (returns - value) + 3 * expected)
        return targets

    monkeypatch.setattr(PPORND, "compute_targets", check_targets)
    keys = ["env.max_steps=12", "algo.intrinsic_gamma=0.8", "algo.intrinsic_coef=3"]
    rlrun.train(*get_small_overrides("ppo_rnd", 320), *keys)
    assert (len(all_sums), len(ends)) == (320, 3)
