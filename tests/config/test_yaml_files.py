import time
from pathlib import Path

import pytest
import yaml

from tests.config.envs import write_file

pytestmark = pytest.mark.unit


def create_exponential_entries(reference_format, anchor_format=""):
    lines = [f"  k0: {anchor_format.format(0)} [1, 1]"]
    for level in range(1, 12):
        references = ", ".join([reference_format.format(level - 1)] * 9)
        lines.append(f"  k{level}: {anchor_format.format(level)} [{references}]")
    return "\n" + "\n".join(lines)


def test_yml_is_read_like_yaml(cli):
    write_file("conf/env/short.yml", "# Short episodes\nid: CartPole-v1\nmax_steps: 7")
    write_file("conf/env/cartpole.yml", "id: CartPole-v0")
    write_file("conf/tuned/env/dqn/short.YAML", "# @package _global_\nseed: 9")
    config = yaml.safe_load(cli("--cfg", "-cd", "conf", "env=short").out)
    assert (config["env"]["name"], config["env"]["max_steps"], config["seed"]) == ("short", 7, 9)
    assert yaml.safe_load(cli("--cfg", "-cd", "conf").out)["env"]["id"] == "CartPole-v0"
    assert "Short episodes" in cli("list", "-cd", "conf").out


def test_option_with_both_suffixes_is_refused(cli):
    write_file("conf/env/short.yml", "id: A")
    write_file("conf/env/short.yaml", "id: B")
    result = cli("-cd", "conf", "env=short")
    assert result.status == 2
    assert "short.yaml and short.yml" in result.err


OVERSIZED_VALUES = {
    "nesting": (lambda: "{a: " * 300 + "1" + "}" * 300, "32 levels"),
    "aliases": (lambda: create_exponential_entries("*a{}", "&a{}"), "50,000"),
    "recursion": (lambda: "&a [*a]", "*a"),
    "size": (lambda: "{a: " + "x" * 52_000_000 + "}", "1,000,000 bytes"),
    "interpolations": (lambda: create_exponential_entries('"${{..k{}}}"'), "5,000 values"),
    "cycle": (lambda: '{a: "${.b}", b: "${.a}"}', "circular"),
    "binary": (lambda: "{a: !!binary aGk=}", "cannot be stored"),
}


@pytest.mark.parametrize("name", OVERSIZED_VALUES)
def test_file_beyond_a_limit_is_refused_quickly_in_one_line(cli, name):
    create_value, expected = OVERSIZED_VALUES[name]
    file = write_file("conf/env/large.yaml", f"id: CartPole-v1\nkwargs: {create_value()}")
    commands = [["-cd", "conf", "env=large"]]
    if name in ("nesting", "aliases", "recursion", "size"):
        commands.append(["repeat", file])
    for command in commands:
        start = time.process_time()
        result = cli(*command)
        assert time.process_time() - start < 1
        assert (result.status, len(result.err.splitlines())) == (2, 1)
        assert expected in result.err
    file.unlink()
    assert not Path("outputs").exists()


def test_deeply_nested_override_is_refused(cli):
    result = cli("env.kwargs.a=" + "[" * 300 + "]" * 300)
    assert (result.status, len(result.err.splitlines())) == (2, 1)
    assert "32 levels" in result.err


@pytest.mark.parametrize("text", ["- id: CartPole-v1", "CartPole-v1"])
def test_file_without_a_mapping_is_refused(cli, text):
    write_file("conf/env/odd.yaml", text)
    result = cli("-cd", "conf", "env=odd")
    assert result.status == 2
    assert "odd.yaml must hold a mapping" in result.err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id:\xa0CartPole-v1\nstack: 2", "line 1: a no-break space"),
        ("```yaml\nid: CartPole-v1\n```", "line 1: this is a Markdown code fence"),
        ("id: CartPole-v1\nkwargs: {a: {3: 1, 3: 2}}", "line 2: found duplicate key 3"),
        ("id: CartPole-v1\nkwargs: {a: 5e-324}", "subnormal"),
    ],
)
def test_error_in_a_file_is_explained(cli, text, expected):
    write_file("conf/env/odd.yaml", text)
    assert expected in cli("-cd", "conf", "env=odd").err
