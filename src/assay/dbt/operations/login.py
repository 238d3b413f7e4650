"""The user's real profile: what dbt needs to read it, and what must never be shown of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from assay.core.errors import AssayError
from assay.dbt.profile import Target
from assay.dbt.rendering import SECRET_PREFIX
from assay.files.yaml_tree import parse_yaml
from assay.workspace.disk import Disk

_SECRET_KEY = re.compile(r"pass|pwd|secret|token|key|credential", re.IGNORECASE)
_IN_ADDRESS = re.compile(r"((?:token|password|pwd|secret)=|://[^/:@\s]+:(?=[^\s@]+@))[^\s&'\"@]+", re.I)
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_HEADING = re.compile(r"Encountered an error.*|(Database|Runtime|Compilation) Error( in .*)?|Unhandled err.*")


@dataclass(frozen=True)
class Login:
    root: Path
    target: Target
    file: Path
    env: Mapping[str, str] = field(repr=False)
    variables: Mapping[str, Any] = field(repr=False)

    @property
    def dbt_env(self) -> dict[str, str]:
        """dbt's own variables (DBT_FAIL_FAST, DBT_QUIET...) are meant for the user's own runs."""
        named = set(re.findall(r"\w+", self._text))
        return {
            name: value
            for name, value in self.env.items()
            if not name.startswith("DBT_") or name.startswith(SECRET_PREFIX) or name in named
        }

    def redact(self, message: str) -> str:
        for secret in self._secrets:
            # A short one would otherwise blot out parts of ordinary words.
            edge = r"\b" * (len(secret) < 6 and secret.isalnum())
            message = re.sub(edge + re.escape(secret) + edge, "*****", message)
        return _IN_ADDRESS.sub(r"\1*****", message)

    @cached_property
    def _text(self) -> str:
        return Disk(self.root).read_text(str(self.file))

    @cached_property
    def _secrets(self) -> list[str]:
        profile = parse_yaml(self._text, str(self.file)).value()[self.target.profile_name]
        found = {value for name, value in self.env.items() if name.startswith(SECRET_PREFIX)}
        for written in _secret_values(profile["outputs"][self.target.name], False):
            found.add(written)
            if "{{" in written:  # each quoted word is a variable's name, or its default
                words = ("".join(groups) for groups in _QUOTED.findall(written))
                found |= {self.env.get(word) or str(self.variables.get(word, "")) for word in words}
                found |= {default for _, default in re.findall(r""",\s*(['"])(.*?)\1""", written)}
        found |= {repr(secret)[1:-1] for secret in found}
        return sorted(filter(str.strip, found), key=len, reverse=True)


def find_login(root: Path, target: Target, env: Mapping[str, str], variables: Mapping[str, Any]) -> Login:
    if target.profiles_dir is None:
        raise AssayError(
            f"To reach the warehouse, dbt needs the profile '{target.profile_name}', and no profiles.yml "
            "has it. Add it to ~/.dbt/profiles.yml, or pass --profiles-dir."
        )
    if not target.is_named:
        raise AssayError(
            "The profile's target needs an environment variable that is not set. To reach the warehouse, "
            "set it or pass --target."
        )
    return Login(root, target, target.profiles_dir / "profiles.yml", env, variables)


def cause_of(message: str) -> str:
    """The one line of dbt's message that says what went wrong."""
    lines = [line for line in map(str.strip, message.splitlines()) if line and not _HEADING.fullmatch(line)]
    if not lines:
        return "dbt gave no reason."
    return " ".join(lines[:2]) if lines[0].endswith((":", "Error")) else lines[0]


def _secret_values(value: Any, is_secret: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _secret_values(item, is_secret or bool(_SECRET_KEY.search(str(key))))
    elif isinstance(value, list):
        for item in value:
            yield from _secret_values(item, is_secret)
    elif is_secret and value is not None and not isinstance(value, bool):
        yield str(value)
