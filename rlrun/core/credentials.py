"""Recognizing credentials in a config, and redacting them from what rlrun stores or prints."""

import functools
import re
from typing import Any

from rlrun.core.trees import KeyPath, iterate_leaves

REDACTED = "<redacted>"
ENVIRONMENT_REFERENCE = re.compile(r"\$\{oc\.env:(\w+)\}")
# A shorter value would match unrelated text.
MIN_SEARCHED_LENGTH = 4

# These patterns match names in snake case.
_CREDENTIAL_KEY = re.compile(
    r"(token|secrets?|passw(or)?d|passphrase|passcode|credentials?|authorization"
    r"|(^|_)(auth|pwd|pat|jwt|bearer|cookie|creds|dsn)"
    r"|(db|user|smtp|proxy|admin|login|auth)_pass"
    r"|(api|access|secret|private|licen[cs]e|auth|session|signing|encryption|client|app|account"
    r"|subscription|service|ssh|master|admin|wandb|openai|anthropic|hf|aws)_?keys?)"
    r"(_(\d+|v\d+|value|str|string|text|base|base64|b64|hex|header|json"
    r"|prod|production|dev|test|staging|train|eval|old|new))*$"
)
_VOCABULARY_TOKEN = re.compile(
    r"(^|_)(pad|padding|eos|bos|unk|sep|cls|mask|start|end|stop|per|max|min|first|last|next"
    r"|goal|target|empty|blank|wall|agent|player|action|special)_token$"
)
_CREDENTIAL_VARIABLE = re.compile(r"(^|_)(token|secret|passw(or)?d|key|pass|credentials?)(_|$)")
# Within a string: a URL's password, a URL's token, or `name=value` and `--name value`.
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@|https?://([^/\s:@]{8,})@")
_ASSIGNMENT = re.compile(r"(?:([\w-]+)=|(?<!\S)--([\w-]+) +)(?=([^&#;\s]+))")

_registered_secrets: set[str] = set()


@functools.cache
def is_credential_key(name: str) -> bool:
    snake_case = _to_snake_case(name)
    return bool(_CREDENTIAL_KEY.search(snake_case)) and not _VOCABULARY_TOKEN.search(snake_case)


def is_credential_variable(name: str) -> bool:
    """Test an environment variable's name, on which a false positive costs less than on a key."""
    return is_credential_key(name) or bool(_CREDENTIAL_VARIABLE.search(_to_snake_case(name)))


def is_credential_path(path: KeyPath) -> bool:
    return any(isinstance(key, str) and is_credential_key(key) for key in path)


def find_secret_references(values: dict[str, Any]) -> dict[KeyPath, str]:
    """Find the strings that take a credential from an environment variable."""
    candidates = {
        path: (value, names)
        for path, value in iterate_leaves(values)
        if isinstance(value, str) and (names := ENVIRONMENT_REFERENCE.findall(value))
    }
    secret_names = {
        name
        for path, (_, names) in candidates.items()
        for name in names
        if is_credential_path(path) or is_credential_variable(name)
    }
    return {path: text for path, (text, names) in candidates.items() if secret_names & set(names)}


def find_literal_secrets(values: dict[str, Any]) -> dict[KeyPath, str]:
    """Find the values that are or contain a credential, each with the credential's text."""
    leaves = [(path, str(x)) for path, x in iterate_leaves(values) if _can_be_secret(x)]
    secrets, texts = {}, dict(leaves)
    for path, text in leaves:
        is_credential = is_credential_path(path) or _follows_credential_option(path, texts)
        if is_credential and not ENVIRONMENT_REFERENCE.search(text):
            secrets[path] = text
        elif embedded_secret := find_embedded_secret(text):
            secrets[path] = embedded_secret
    # An interpolation can copy a credential to any other key. Short ones also occur by chance.
    for secret in [text for text in secrets.values() if len(text) >= 2 * MIN_SEARCHED_LENGTH]:
        secrets |= {path: secret for path, text in leaves if secret in text and _is_free_form(path)}
    return secrets


def find_embedded_secret(text: str) -> str | None:
    """Find a credential in a URL or a command line."""
    candidates = [password or token for password, token in _URL_PASSWORD.findall(text)]
    for name, option, value in _ASSIGNMENT.findall(text):
        candidates += [value] if is_credential_key(name or option) else []
    return next((x for x in candidates if not ENVIRONMENT_REFERENCE.search(x)), None)


def redact_embedded_secret(text: str) -> str:
    secret = find_embedded_secret(text)
    return (
        re.sub(rf"(?<=[:=/ ]){re.escape(secret)}(?=[@&#;\s]|$)", REDACTED, text) if secret else text
    )


def register_secret(secret: str) -> None:
    """Make `redact_text` remove `secret` for the rest of this process."""
    if len(secret) >= MIN_SEARCHED_LENGTH:
        _registered_secrets.update((secret, repr(secret)[1:-1]))
    elif secret:
        _registered_secrets.add(repr(secret))


def redact_text(text: str) -> str:
    for secret in sorted(_registered_secrets, key=len, reverse=True):
        text = text.replace(secret, REDACTED)
    return text


def _can_be_secret(value: object) -> bool:
    if isinstance(value, str):
        return value not in ("", REDACTED)
    return isinstance(value, int) and abs(value) >= 10 ** (MIN_SEARCHED_LENGTH - 1)


def _is_free_form(path: KeyPath) -> bool:
    """Test for an argument of the user's own code, as opposed to a name that rlrun needs."""
    is_entry = path[:2] == ("env", "wrappers") and len(path) == 3
    is_argument = "kwargs" in path or "wrappers" in path or "callbacks" in path
    return is_argument and not is_entry and path[-1] != "_target_"


def _follows_credential_option(path: KeyPath, texts: dict[KeyPath, str]) -> bool:
    """Test for the value after `--api-key` or the like in a list of arguments."""
    index = path[-1]
    previous = texts.get((*path[:-1], index - 1), "") if isinstance(index, int) else ""
    return bool(re.fullmatch(r"--?[\w-]+", previous)) and is_credential_key(previous)


def _to_snake_case(name: str) -> str:
    separated = re.sub(r"(?<=[a-z])(?=[A-Z\d])", "_", name).lower()
    return re.sub(r"[\W_]+", "_", separated).strip("_")
