"""The learner samples the transitions that the actors collected."""

import contextlib

import numpy as np
import pytest

from rlrun.config.compose import Composer
from rlrun.experiment.actor_builder import open_actor
from rlrun.experiment.trainer_builder import build_dry_run_agent


def serialize_transitions(replay, slots):
    batch = replay.gather_batch(slots, np.ones(len(slots), np.float32))
    next_obs = batch.next_obs[0].flatten(1) * (batch.discount > 0)[:, None] + 0.0
    fields = batch.obs[0], batch.action, batch.reward, batch.discount, next_obs
    return [b"".join(x[row].numpy().tobytes() for x in fields) for row in range(len(slots))]


@pytest.mark.parametrize(("stack", "n_step", "vector_steps"), [(1, 1, 4), (3, 3, 5), (4, 2, 1)])
def test_replay_holds_newest_transitions_unchanged(stack, n_step, vector_steps):
    overrides = ["algo=apex", "env.num_envs=2", "env.max_steps=12", "buffer.capacity=60"]
    overrides += [
        f"env.stack={stack}",
        f"algo.n_step={n_step}",
        f"algo.handover={2 * vector_steps}",
    ]
    config = Composer().compose_job([*overrides, "algo.batch_size=8"]).config
    setup = {
        "config": config.to_dict(),
        "run_directory": ".",
        "definitions": None,
        "start": 1,
        "steps": 0,
        "episodes": 0,
    }
    with contextlib.ExitStack() as resources:
        actors = [resources.enter_context(open_actor(setup | {"actor": x})) for x in range(2)]
        _, learner = build_dry_run_agent(config)
        collected = []
        for actor in actors:
            actor.reset()
        for actor in actors * 40:
            for _ in range(vector_steps):
                actor.collect_step()
            actor_replay = actor.agent.replay
            if len(slots := actor.agent.find_complete_slots()):
                collected += serialize_transitions(actor_replay, slots)
            learner.add_transitions(actor.agent.export_transitions())
    stored_slots = np.flatnonzero(learner.replay.sampler.priorities.weights)
    assert 60 <= len(stored_slots) == len(learner.replay) < len(collected)
    assert sorted(serialize_transitions(learner.replay, stored_slots)) == sorted(
        collected[-len(stored_slots) :]
    )
