import os
import sys

# `python -m` puts the working directory first on the path, where its files would shadow libraries.
if not sys.flags.safe_path and sys.path[0] in ("", os.getcwd()):  # noqa: PTH109
    del sys.path[0]

from rlrun.cli.main import run_process

sys.exit(run_process())
