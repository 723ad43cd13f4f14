"""Finding the config groups' directories and option files."""

from importlib.resources import files
from pathlib import Path

from rlrun.core.errors import InputError

BUILTIN_DIRECTORY = Path(str(files("rlrun.configs")))
GROUPS = ("algo", "env", "network", "buffer", "schedule", "preset")
OPTIONAL_GROUPS = ("logger", "experiment")  # they take an option with or without `+`
YAML_SUFFIXES = (".yaml", ".yml", ".YAML", ".YML")
MAX_HEADER_CHARACTERS = 4096


def get_config_directories(user_directory: Path | None) -> list[Path]:
    """Return the search path. `user_directory` comes first, so its files take precedence."""
    if user_directory is None:
        return [BUILTIN_DIRECTORY]
    if not user_directory.is_dir():
        raise InputError(f"--config-dir: there is no directory {user_directory}.")
    return [user_directory.resolve(), BUILTIN_DIRECTORY]


def find_option_file(directory: Path, name: str) -> Path | None:
    """Find the file of an option such as `env/cartpole`, with either YAML suffix."""
    suffixes = ("",) if name.endswith(YAML_SUFFIXES) else YAML_SUFFIXES
    matches = [file for suffix in suffixes if (file := directory / f"{name}{suffix}").is_file()]
    if len(matches) > 1 and not all(map(matches[0].samefile, matches)):
        raise InputError(f"{matches[0]} and {matches[1].name} define the same option. Remove one.")
    return matches[0] if matches else None


def list_options(directories: list[Path], group: str) -> dict[str, str]:
    """Map each option of `group` to the first line of its header comment."""
    files_by_name = {
        file.stem: file
        for directory in reversed(directories)
        for file in directory.glob(f"{group}/*")
        if file.suffix in YAML_SUFFIXES and file.is_file()
    }
    return {name: _read_description(files_by_name[name]) for name in sorted(files_by_name)}


def _read_description(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        lines = stream.read(MAX_HEADER_CHARACTERS).splitlines()
    first_line = next((line for line in lines if "@package" not in line), "")
    return first_line.removeprefix("#").strip() if first_line.startswith("#") else ""
