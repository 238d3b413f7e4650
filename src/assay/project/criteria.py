"""One criterion of a dbt selector, such as `+path:models/marts`, and what it picks by name or place."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

_CRITERION = re.compile(
    r"(?s)(?P<at>@)?(?:(?P<up>\d*)\+)?(?:(?P<method>[\w.]{2,}):)?(?P<value>.*?)(?:\+(?P<down>\d*))?"
)


@dataclass(frozen=True)
class Address:
    name: str
    fqn: Sequence[str]
    paths: Sequence[str]  # its own file, then the YAML that describes it


@dataclass(frozen=True)
class Criterion:
    method: str
    names_method: bool  # if not, the look of the value chose it
    value: str
    start: int  # of the value
    at: bool
    up: str | None  # how many generations: empty for all, None for none
    down: str | None


def parse_criterion(text: str) -> Criterion:
    parts = _CRITERION.fullmatch(text)
    assert parts
    value, named = parts["value"], parts["method"]
    is_file = value.lower().endswith((".sql", ".py", ".csv", ".yml", ".yaml"))
    method = named or ("path" if re.search(r"[/\\]", value) else "file" if is_file else "fqn")
    return Criterion(
        method, bool(named), value, parts.start("value"), bool(parts["at"]), parts["up"], parts["down"]
    )


def _by_fqn(node: Address, value: str) -> bool:
    is_versioned = node.fqn[-1] != node.name and node.name in node.fqn[-2:]
    if fnmatchcase(node.name, value) or (
        is_versioned and value in (mark.join(node.fqn[-2:]) for mark in "._")
    ):
        return True
    return any(fnmatchcase(".".join(fqn) + ".", f"{value}.*") for fqn in (node.fqn, node.fqn[1:]))


def _by_path(node: Address, value: str) -> bool:
    value = posixpath.normpath(value.replace("\\", "/"))
    return value == "." or any(
        f"{path}/".startswith(f"{value}/") or fnmatchcase(f"{path}/", f"{value}/*") for path in node.paths
    )


def _by_file(node: Address, value: str) -> bool:
    name = posixpath.basename(node.paths[0])
    return fnmatchcase(name, value) or fnmatchcase(posixpath.splitext(name)[0], value)


BY_ADDRESS: Mapping[str, Callable[[Address, str], bool]] = {
    "fqn": _by_fqn,
    "path": _by_path,
    "file": _by_file,
}
