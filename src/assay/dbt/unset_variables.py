"""The environment variables that a project reads and that are not set. dbt names only the first."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from assay.core.errors import AssayError, Position
from assay.dbt.parse_input import ParseInput
from assay.dbt.rendering import SECRET_PREFIX
from assay.files.text import decode
from assay.files.yaml_tree import parse_yaml
from assay.templating.tokens import jinja_tags

_RENDERED_ROLES = ("model", "test", "analysis", "snapshot")
_MAY_NOT_RUN = frozenset({"if", "for", "macro", "call", "test", "data_test", "materialization"})
# dbt renders these sections of YAML as it reads them, but for the keys that it keeps for later.
_RENDERED_SECTIONS = frozenset({"models", "seeds", "snapshots", "sources"})
_RENDERED_LATER = re.compile(
    r"\+?(description|columns|(data_)?tests|(pre|post)[-_]hook|loaded_at_query|vars)"
)
_REMEDY = "for a login detail, such as a password, any value works."


@dataclass(frozen=True)
class _Use:
    position: Position | None
    is_certain: bool  # otherwise it is in a macro, a branch or a var that the parse may never reach


def refused_variable(output: str) -> str | None:
    """The one at which dbt stopped, going by what it printed."""
    found = re.search(r"(?:Env var required but not provided:|environment variable) '([^']+)'", output)
    return found[1] if found else None


def check_variables(inputs: ParseInput, env: Mapping[str, str], refused: str | None = None) -> None:
    """Raises only if the parse cannot succeed. `refused` is a variable at which dbt has stopped."""
    uses = _unset(inputs, env)
    if refused:
        uses[refused] = _Use(uses[refused].position if refused in uses else _mention(inputs, refused), True)
    needed = [name for name, use in uses.items() if use.is_certain]
    if not needed:
        return

    def table(names: list[str]) -> str:
        width = max(map(len, uses))
        return "".join(f"\n  {name:{width}}  {uses[name].position or ''}".rstrip() for name in sorted(names))

    possible = [name for name in uses if name not in needed]
    also = f"\nIt also needs these, if the code that reads them runs:{table(possible)}" if possible else ""
    if len(needed) == 1:
        message = f"The project needs the environment variable {needed[0]}. Set it: {_REMEDY}{also}"
        raise AssayError(message, uses[needed[0]].position)
    raise AssayError(
        f"The project needs {len(needed)} environment variables. Set them: {_REMEDY}{table(needed)}{also}"
    )


def _unset(inputs: ParseInput, env: Mapping[str, str]) -> dict[str, _Use]:
    uses: dict[str, _Use] = {}
    if all(name in env for name in inputs.env_names):
        return uses
    for path, content in inputs.contents.items():
        with suppress(AssayError):  # dbt reports a file that cannot be read
            for name, use in _uses(inputs, path) if b"env_var" in content else ():
                is_unset = name not in env and not name.startswith(SECRET_PREFIX)
                # Packages hold many macros that a project never calls.
                is_of_interest = use.is_certain or path not in inputs.package_paths
                if (
                    is_unset
                    and is_of_interest
                    and (name not in uses or use.is_certain > uses[name].is_certain)
                ):
                    uses[name] = use
    return uses


def _uses(inputs: ParseInput, path: str) -> Iterator[tuple[str, _Use]]:
    text = decode(inputs.contents[path], path)
    if path.endswith((".yml", ".yaml")):
        for keys, value in _texts(parse_yaml(text, path).value(), ()):
            is_rendered = keys[0] in _RENDERED_SECTIONS and not any(map(_RENDERED_LATER.fullmatch, keys))
            for name, _, always in _calls(value) if keys[0] != "unit_tests" else ():
                yield name, _Use(_mention(inputs, name, path), always and is_rendered)
    elif not path.endswith(".py"):
        is_rendered = inputs.roles[path] in _RENDERED_ROLES and path.endswith(".sql")
        for name, offset, always in _calls(text):
            yield name, _Use(Position.at(path, text, offset), always and is_rendered)


def _texts(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(item, (*keys, str(key)))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, keys)
    elif keys and isinstance(value, str) and "env_var" in value:
        yield keys, value


def _calls(template: str) -> Iterator[tuple[str, int, bool]]:
    """Each env_var('NAME') with no default: the name, its offset, and whether every rendering runs it."""
    depth = 0
    for tag in jinja_tags(template):
        words = [token.text for token in tag.tokens]
        always = not depth and {"if", "and", "or"}.isdisjoint(words[1:])
        for index, token in enumerate(tag.tokens[2:-1], 2):
            if token.kind == "string" and [*words[index - 2 : index], words[index + 1]] == [
                "env_var",
                "(",
                ")",
            ]:
                yield token.text[1:-1], token.start, always
        depth += tag.keyword in _MAY_NOT_RUN
        depth -= tag.keyword.startswith("end") and tag.keyword[3:] in _MAY_NOT_RUN


def _mention(inputs: ParseInput, name: str, *paths: str) -> Position | None:
    call = re.compile(rb"env_var\s*\(\W*" + re.escape(name.encode()) + rb"\b")
    for path in paths or inputs.contents:
        if found := call.search(content := inputs.contents[path]):
            return Position(path, content.count(b"\n", 0, found.start()) + 1)
    return None
