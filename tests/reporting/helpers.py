import itertools
from pathlib import Path

from rlrun.config.compose import Composer
from rlrun.config.serialization import to_yaml
from rlrun.reporting.collect import collect_results
from rlrun.reporting.groups import group_results
from rlrun.storage.run_directory import Run

RUN_INDICES = itertools.count()


def write_runs(overrides, scores, status="finished", history=(), first_seed=0, **summary):
    """Write a fake run of 100 steps for each score, and return the last one."""
    lines = overrides.split() if isinstance(overrides, str) else overrides
    config = Composer().compose_job(lines).config
    config = config.model_validate(
        config.to_stored_dict() | {"train": config.train.model_dump() | {"budget_history": history}}
    )
    for seed, score in enumerate(scores, first_seed):
        run = Run(Path("runs", f"{next(RUN_INDICES):04}"))
        run.write_config(to_yaml(config.model_copy(update={"seed": seed})))
        run.write_summary(
            {"status": status, "steps": 100, "seconds": 2.0, "error": "It broke."}
            | {"final_score": score, "best_score": 1000 - score, "precision": "float32"}
            | summary
        )
        (run.path / "episodes.csv").write_text(f"step,return\n10,0\n10,2\n100,{score}\n")
        (run.path / "evaluations.csv").write_text(f"step,mean,capped\n50,0,1\n100,{score},3\n")
        (run.path / "progress.csv").write_text("step,seconds\n100,2\n")
    return run


def list_groups():
    return group_results(collect_results([Path("runs")])[0])[0]


def list_labels():
    return [group.label for group in list_groups()]
