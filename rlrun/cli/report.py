"""`rlrun report`"""

import argparse
import json

from rlrun import api
from rlrun.cli.output import print_table, quote_path
from rlrun.reporting import tables
from rlrun.reporting.report import describe_evaluation


def run_command(args: argparse.Namespace) -> int:
    report = api.report(*args.directories, out=args.out, evaluation=args.evaluation)
    if args.json:
        print(json.dumps(report.to_dict()))
        return 0
    score_title = "Final scores"
    if report.evaluation:
        score_title = tables.format_cell(f"Evaluation {describe_evaluation(report)}")
    for title, table in {
        score_title: tables.build_score_table(report.groups, report.evaluation),
        "Against published curves": tables.build_reproduction_table(report.reproductions),
        "Across envs": tables.build_aggregate_table(report.aggregates),
        "Left out": tables.build_exclusion_table(report.excluded_runs),
    }.items():
        if table.rows:
            print(f"{title}:")
            print_table(table.header, table.format_rows())
            print()
    for note in report.notes:
        print(tables.format_cell(note))
    print(f"Wrote {quote_path(report.page)}, with figures and tables beside it.")
    return 0
