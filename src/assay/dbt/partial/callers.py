"""Finds what an edit to macros may reach. It goes by the words in each text, as dbt misses some calls."""

from __future__ import annotations

import re
from collections.abc import Collection

from assay.dbt.parse_input import ParseInput
from assay.dbt.partial.state import State, Untrusted, is_yaml

_DEFINITION = re.compile(r"\{%[-+]?\s*(macro|test|data_test|materialization)\s+(\w+)")
_COMPUTED_CALL = re.compile(
    r"""\bcontext\s*[\[.]|\bdispatch\((?!\s*(?:macro_name\s*=\s*)?['"]\w+['"]\s*[,)])"""
)
# dbt calls these for a node that does not name them.
_IMPLICIT = re.compile(r"generate_(alias|schema|database)_name|get_where_subquery|ref|source|config|function")
_ANY = "*"  # stands for a name that is computed


def callers(before: State, paths: Collection[str], inputs: ParseInput) -> set[str]:
    """The ids of the nodes that may call a macro of these files."""
    macros = before.manifest["macros"].values()
    reached = {_ANY, *(_bare(macro["name"]) for macro in macros if before.file_of(macro) in paths)}
    for path in paths:
        for kind, name in _DEFINITION.findall(inputs.contents.get(path, b"").decode("utf-8", "replace")):
            if kind != "macro":
                raise Untrusted
            reached.add(_bare(name))
    bodies = [(_bare(macro["name"]), _words(macro["macro_sql"])) for macro in macros]
    while more := {name for name, words in bodies if name not in reached and words & reached}:
        reached |= more
    yaml = (text for path, text in before.files.items() if is_yaml(path))
    if any(map(_IMPLICIT.fullmatch, reached)) or any(_words(text) & reached - {_ANY} for text in yaml):
        raise Untrusted
    if any(_words(entry.get("raw_code") or "") & reached for entry in before.disabled):
        raise Untrusted
    return {key for key, entry in before.entries.items() if _words(entry.get("raw_code") or "") & reached}


def _bare(name: str) -> str:
    """Without the adapter's prefix."""
    return name.rpartition("__")[2] or name


def _words(text: str) -> set[str]:
    words = set(map(_bare, set(re.findall(r"\w+", text))))
    return words | {_ANY} if _COMPUTED_CALL.search(text) else words
