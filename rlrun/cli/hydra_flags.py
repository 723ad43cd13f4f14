"""Hydra's flags that print something instead of training."""

import argparse
import contextlib
import io
import logging
import os
import re
from typing import Any

from hydra.core.override_parser.types import Override
from hydra.core.utils import env_override
from omegaconf import OmegaConf

from rlrun.cli.arguments import create_train_parser, parse_arguments
from rlrun.config.compose import Composer
from rlrun.config.hydra_hooks import HydraHooks
from rlrun.config.hydra_internals import translate_errors
from rlrun.config.interpolation import resolve_hydra_key
from rlrun.config.keys import describe_unknown_key
from rlrun.config.overrides import parse_overrides
from rlrun.config.root import PRIMARY_NAME
from rlrun.config.yaml_io import dump_yaml
from rlrun.core.credentials import redact_text
from rlrun.core.errors import InputError
from rlrun.core.trees import KeyPath, format_key_path, map_leaves

# Hydra's own `config` topic would lack the values that rlrun derives.
INFO_TOPICS = {
    "all": ("plugins", "searchpath", "defaults-tree", "defaults"),
    "config": ("searchpath", "defaults-tree", "defaults"),
}


def format_config(composer: Composer, args: argparse.Namespace) -> str:
    """`--cfg`: the `job`, `hydra` or `all` section as YAML, without credentials."""
    for override in filter(Override.is_sweep_override, parse_overrides(args.overrides)):
        raise InputError(f"--cfg shows one job, but {override.input_line} gives several values.")
    job = composer.preview_job(args.overrides)
    values = job.config.to_dict()
    if args.cfg != "job":
        node = composer.create_hydra_node(args.overrides, job.choices, None)
        node["mode"] = composer.get_hydra_settings(args.overrides).values["mode"]
        del node["help"], node["hydra_help"]
        node = (HydraHooks.from_job({}, node).values or {})["hydra"]
        if args.resolve:
            node["runtime"]["output_dir"] = str(job.directory.absolute())
            node = _resolve_node(composer, values, node)
        values = {"hydra": node, **(values if args.cfg == "all" else {})}
    if args.package in (None, "_global_"):
        return dump_yaml(values)
    selected: Any = values
    for name in args.package.split("."):
        if not isinstance(selected, dict) or name not in selected:
            raise InputError(f"--package: {describe_unknown_key(args.package, values)}")
        selected = selected[name]
    if isinstance(selected, dict | list):
        return f"# @package {args.package}\n{dump_yaml(selected)}"
    return f"{selected}\n"


def format_info(composer: Composer, args: argparse.Namespace) -> str:
    """`--info`, which Hydra prints through the root logger."""
    config = composer.preview_job(args.overrides).config
    lines = composer.loader.list_selection_lines(parse_overrides(args.overrides))
    root, output = logging.getLogger(), io.StringIO()
    handlers, level = list(root.handlers), root.level
    for topic in INFO_TOPICS.get(args.info, [args.info]):
        try:
            with contextlib.redirect_stdout(output), translate_errors():
                composer.loader.hydra.show_info(topic, PRIMARY_NAME, lines)
        finally:
            root.handlers = list(handlers)
            root.setLevel(level)
    if args.info in INFO_TOPICS:
        output.write(f"\nConfig\n******\n{dump_yaml(config.to_dict())}")
    return redact_text(output.getvalue())


def format_help(composer: Composer, args: argparse.Namespace, name: str) -> str:
    """Fill the template in `hydra.help` or `hydra.hydra_help`, as `name` says."""
    job = composer.preview_job(args.overrides)
    values = job.config.to_dict()
    node = composer.create_hydra_node(args.overrides, job.choices, None)
    template = resolve_hydra_key(f"hydra.{name}.template", values, node, composer.resolver_cache)
    try:
        return composer.loader.hydra.get_help(
            argparse.Namespace(template=template),  # type: ignore[arg-type]
            OmegaConf.create(dump_yaml(values)),  # type: ignore[arg-type]
            create_train_parser(),
            resolve=False,
        )
    except (KeyError, ValueError) as error:
        raise InputError(f"hydra.{name}.template has an invalid placeholder: {error}") from error


def run_shell_completion(args: argparse.Namespace) -> None:
    """Answer the shell's query by the files that its line names, or print a script for it."""
    composer = Composer(args.config_dir, args.config_name, args.config)
    line = os.environ.get("COMP_LINE", "")
    *words, current_word = re.split(r" +", line)
    with contextlib.suppress(InputError):  # the line is unfinished
        command, typed = parse_arguments(words[1:])
        if command == "train" and (typed.config_dir or typed.config):
            composer = Composer(typed.config_dir, typed.config_name, typed.config)
            line = " ".join(["rlrun", *["-m"] * typed.multirun, *typed.overrides, current_word])
    with env_override({"COMP_LINE": line}):
        composer.loader.run_shell_completion(args.overrides)


def _resolve_node(composer: Composer, values: dict[str, Any], node: dict[str, Any]) -> Any:
    def resolve_leaf(path: KeyPath, value: Any) -> Any:
        if isinstance(value, str) and "${" in value:
            with contextlib.suppress(InputError):  # hydra.job.num exists only in a sweep's job
                key = format_key_path(("hydra", *path))
                return resolve_hydra_key(key, values, node, composer.resolver_cache)
        return value

    return map_leaves(node, resolve_leaf)
