"""The rows of speed.py with and without a tracker: W&B offline, and MLflow on a local store."""

import argparse
import os
from statistics import median

from common import create_output_path, print_header, print_row
from speed import measure_rlrun
from workloads import WORKLOADS

QUICK_WORKLOADS = ["dqn_cartpole", "ppo_cartpole_4"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--quick", action="store_true", help="two workloads, three times")
    parser.add_argument("--set", nargs="+", default=[], help="for rlrun, such as compile=false")
    args = parser.parse_args()
    workloads, repeats = (QUICK_WORKLOADS, 3) if args.quick else (args.workloads, args.repeats)

    directory = create_output_path("trackers").resolve()
    os.environ |= {"WANDB_MODE": "offline", "WANDB_DATA_DIR": str(directory)}
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{directory}/mlflow.db"
    directory.mkdir(parents=True)
    os.chdir(directory)  # MLflow stores files in ./mlruns
    print_header("Workload", "Tracker", "Steps/s", "Of no tracker's (range)", "Whole command, s")
    for name in workloads:
        results = {"null": [], "wandb": [], "mlflow": []}
        for index in range(repeats):
            for tracker, measurements in results.items():
                path = directory / f"{name}-{tracker}-{index}"
                measurements.append(measure_rlrun(name, path, [f"logger={tracker}", *args.set]))
        for tracker, measurements in results.items():
            ratios = [x.rate / y.rate for x, y in zip(measurements, results["null"], strict=True)]
            print_row(
                f"`{name}`",
                tracker,
                f"{median(x.rate for x in measurements):,.0f}",
                f"{median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})",
                f"{median(x.seconds for x in measurements):.1f}",
            )


if __name__ == "__main__":
    main()
