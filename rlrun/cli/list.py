"""`rlrun list`"""

import argparse

from rlrun.config.options import GROUPS, OPTIONAL_GROUPS, get_config_directories, list_options


def run_command(args: argparse.Namespace) -> int:
    directories = get_config_directories(args.config_dir)
    for group in (*GROUPS, *OPTIONAL_GROUPS):
        options = list_options(directories, group)
        for name, description in options.items():
            print(f"{f'{group}={name}':32}{description}".rstrip())
        if options:
            print()
    return 0
