"""A run's memory over ten times its default length. Takes the run's overrides."""

import sys
from typing import Any

import psutil
from common import create_output_path, print_header, print_row

import rlrun
from rlrun.config.compose import Composer


class MemoryReporter(rlrun.Callback):
    report_count = 0

    def on_step(self, trainer: Any) -> None:
        if int(10 * trainer.progress.fraction) > self.report_count:
            self.report_count += 1
            megabytes = psutil.Process().memory_info().rss / 1e6
            print_row(f"{trainer.progress.steps:,}", f"{megabytes:.1f}")


def main(overrides: list[str]) -> None:
    steps = 10 * Composer().compose_job(overrides).config.train.steps
    overrides = [
        *overrides,
        f"train.steps={steps}",
        f"hydra.run.dir={create_output_path('memory')}",
    ]
    print_header("Steps", "Resident MB")
    rlrun.train(*overrides, callbacks=[MemoryReporter()])


if __name__ == "__main__":
    main(sys.argv[1:])
