"""The version of all that rlrun stores, and the migration from format 1."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rlrun.core.errors import InputError

FORMAT_VERSION = 2

type Content = dict[str, Any]


def check_format(content: object, path: Path) -> int:
    """Return the format version of `content`, which was read from `path`."""
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path} was not written by rlrun: it has no format_version.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this rlrun reads up to {FORMAT_VERSION}. "
            "Upgrade rlrun."
        )
    return version


def upgrade_content(content: Any, path: Path, migrate: Callable[[Content], Content]) -> Content:
    """Return `content` in the current format. `migrate` is the function for its kind of file."""
    if check_format(content, path) == FORMAT_VERSION:
        return content
    try:
        return migrate(content) | {"format_version": FORMAT_VERSION}
    except (LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a complete format-1 file ({error!r}).") from error


def migrate_config(config: Content) -> Content:
    added = {
        "train": {"stop_score": None, "budget_history": []},
        "env": {
            "backend": "auto",
            "num_workers": "auto",
            "timeout": 600.0,
            "action_mask": False,
            "exclude_observations": [],
            "info_keys": [],
            "legacy_observations": True,
        },
        "network": {
            "crop": [0.0, 0.0],
            "padding": "valid",
            "spectral_norm": False,
            "final_pool": False,
            "recurrent": "none",
            "recurrent_size": 64,
        },
        "algo": {},
        "buffer": {
            "relabel_fraction": 0.8,
            "goal_strategy": "future",
            "sequence_length": 16,
            "burn_in": 8,
            "storage": "auto",
        },
    }
    top_level = {"precision": "float32", "callbacks": [], "logger": {}}
    sections = {name: values | config[name] for name, values in added.items()}
    sections["algo"]["optimizer"] = {"beta1": 0.9} | config["algo"]["optimizer"]
    return config | top_level | sections | {"format_version": FORMAT_VERSION}


def migrate_model(model: Content) -> Content:
    return model | {"config": migrate_config(model["config"])} if "config" in model else model


def migrate_replay_chunk(chunk: Content) -> Content:
    names = ("action", "reward", "terminal", "done", "age")
    frames, fields = chunk["columns"][: -len(names)], chunk["columns"][-len(names) :]
    return {
        "frames": frames,
        "fields": dict(zip(names, fields, strict=True)),
        "final_frames": chunk["last_frames"],
    }


def migrate_checkpoint(checkpoint: Content) -> Content:
    old = checkpoint["state"]
    agent, times, cuda_states = (
        dict(old["agent"]),
        old["recorder"]["times"],
        old["generators"]["cuda"],
    )
    if "actor_steps" in agent:
        names = ("steps", "episodes", "starts", "restarts")
        collector = {f"actor_{name}": agent.pop(f"actor_{name}") for name in names}
    else:
        collector = _migrate_envs(old["experience"])
    state = {
        "progress": old["clock"],
        "agent": _migrate_agent(agent),
        "collector": collector,
        "callbacks": _migrate_recorder(old["recorder"], old["clock"]),
        "timer": {"total": times["all"]} | {x: times[x] for x in ("overhead", "checkpoints")},
        "finish_reason": None,
        "generators": old["generators"] | {"cuda": cuda_states[0] if cuda_states else None},
    }
    return {"state": state, "config": None, "chunks": checkpoint["chunks"]}


def _migrate_agent(agent: Content) -> Content:
    """Keys that a user's subclass saved are kept."""
    agent["update_count"] = agent.pop("updates")
    names = [name for name in ("optimize", "optimize_critics", "optimize_actor") if name in agent]
    agent["train_steps"] = [agent.pop(name) for name in names]
    for train_step in agent["train_steps"]:
        moments = train_step["moments"].items()
        train_step["moments"] = {name.removeprefix("module."): pair for name, pair in moments}
    if "replay" in agent or "explore" in agent:
        agent["reward_scaler"] = {
            "min_reward": float("inf"),
            "max_reward": 0.0,
            "first_magnitudes": [],
            "step_counts": [0, 0, 0],
        }
    if exploration := agent.pop("explore", None):
        agent["policy"] = {
            "max_q_values": exploration["largest"],
            "repeated_actions": exploration["held"],
        }
    else:
        agent["policy"] = {"noise": agent.pop("noise")}
    if "replay" in agent:
        del agent["target_copies"]
        agent["target_networks"] = [{"module": agent.pop("target")}]
        agent["replay"] = _migrate_replay(agent["replay"])
    if "rollout" in agent:
        agent["rollout"] = _migrate_rollout(agent["rollout"])
    return agent


def _migrate_replay(replay: Content) -> Content:
    names = {
        "rng": "rng",
        "priorities": "priorities",
        "top_priority": "max_priority",
        "_transitions": "transition_count",
    }
    return {
        "storage": {"row_count": replay["written"], "next_age": replay["_next_age"]},
        "sampler": {"lost_rows": []} | {new: replay[x] for x, new in names.items() if x in replay},
    }


def _migrate_rollout(rollout: Content) -> Content:
    def flatten_steps(array: Any) -> Any:
        return array.reshape(-1, *array.shape[2:])

    num_envs, successors = rollout["reward"].shape[1], rollout["successors"]
    return {x: flatten_steps(rollout[x]) for x in ("action", "reward", "terminal", "done")} | {
        "step_count": rollout["filled"],
        "obs": tuple(map(flatten_steps, rollout["obs"])),
        "final_slots": [step * num_envs + env_index for step, env_index in successors],
        "final_observations": [list(obs) for obs in successors.values()],
    }


def _migrate_envs(envs: Content) -> Content:
    return {
        "stack": {"obs": envs["obs"]},
        "envs": {
            "vector_step_count": envs["_ticks"],
            "started_episode_count": envs["_started"],
            "episode_numbers": envs["_numbers"],
            "seeds": envs["_seeds"],
            "seed_steps": envs["_seeded_at"],
            "action_log": envs["log"],
            "scores": envs["scores"],
            "checksums": None,
            "wrapper_states": [],
        },
    }


def _migrate_recorder(recorder: Content, clock: Content) -> Content:
    logs, best, last_evaluation = recorder["logs"], recorder["best"], recorder["_evaluated_at"]
    event_sizes = {
        name.removeprefix("tensorboard/"): size
        for name, size in logs["sizes"].items()
        if name.startswith("tensorboard/")
    }
    last_steps = {
        "episode": clock["steps"],
        "eval": last_evaluation,
        "time": recorder["_logged_at"],
    }
    # Format 1 stored sizes in bytes, so two of these counts are lower bounds.
    row_counts = {name: min(step, 1) for name, step in last_steps.items()}
    return {
        "EpisodeStatistics": {"windows": logs["recent"]},
        "CsvLogger": {
            "last_steps": last_steps,
            "row_counts": row_counts | {"episode": clock["episodes"]},
        },
        "TensorBoardLogger": {"file_sizes": event_sizes},
        "ModelSaver": {
            "best": best,
            "is_best_stale": False,
            "is_half_saved": recorder["half_saved"],
        },
        "EvaluationCallback": {
            "last_step": last_evaluation,
            "last_score": recorder["last_score"],
            "last_capped": None,
            "last_success_rate": None,
            "last_info_means": {},
        },
    }
