"""`rlrun export`"""

import argparse

from rlrun import api
from rlrun.cli.output import quote_path


def run_command(args: argparse.Namespace) -> int:
    api.export(args.path, args.out, model=args.model, trust=args.trust)
    print(f"Wrote {quote_path(args.out)}")
    return 0
