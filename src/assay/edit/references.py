"""Finds the calls that name a model or a seed, in templates and in YAML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from assay.core.errors import Position
from assay.edit.changes import CannotEdit, Replace
from assay.project.model import Project
from assay.templating.tokens import arguments_at

_CALL = re.compile(r"\b(ref|mock_ref|custom_ref|include_ref|include|dbt_unit_testing\s*\.\s*test)\s*\(")
# YAML may double the quotes, or escape them.
_LITERAL = re.compile(r"""(?P<quote>\\?['"]|'')(?P<text>[^'"\\]+)(?P=quote)""")
_NAMES_NO_NODE = re.compile(
    r"""(?:source\s*\([^()]*|\b(?:alias|schema|database|unique_key)\s*=\s*|tags\s*=[^=)]*)$"""
)
_PARAMETERS = {
    "custom_ref": ("model", "test_input"),
    **dict.fromkeys(("include_ref", "include"), ("model", "where", "alias", "columns", "last", "package")),
}


@dataclass(frozen=True)
class _Call:
    function: str
    arguments: dict[str, re.Match[str] | None]  # None for one that is no literal
    end: int  # of its last argument


class References:
    """The calls in one file that name `old`, as changes that make them name `new`."""

    def __init__(self, project: Project, path: str, text: str, old: str, new: str) -> None:
        self._project, self._path, self._text, self._old, self._new = project, path, text, old, new
        self.edits: list[Replace] = []
        self.has_computed_name = False
        self._understood: set[int] = set()
        self._spans: list[tuple[int, int]] = []

    def search(self, start: int, end: int) -> None:
        self._spans.append((start, end))
        for call in self._calls(start, end):
            package = call.arguments.get("package")
            for key in call.arguments.keys() & {"model", "test_input"}:
                if (name := call.arguments[key]) is None:
                    self.has_computed_name = True
                    continue
                self._understood.add(name.start("text"))
                if name["text"] == self._old and (not package or package["text"] == self._project.name):
                    self._add(*name.span("text"), self._new)
                    if call.function.startswith("include") and "alias" not in call.arguments:
                        self._keep_cte_name(call, name["quote"])

    def refuse_other_mentions(self) -> None:
        """The name as a text of its own may reach ref() through a variable or a macro."""
        quoted = re.compile(rf"""['"]({re.escape(self._old)})['"]""")
        for start, end in self._spans:
            for found in quoted.finditer(self._text, start, end):
                is_other_name = _NAMES_NO_NODE.search(self._text, start, found.start())
                if found.start(1) not in self._understood and not is_other_name:
                    message = f"'{self._old}' is written here outside ref(), and may mean the model."
                    raise self._refusal(message, found.start())

    def _keep_cte_name(self, call: _Call, quote: str) -> None:
        macros = (macro for macro in self._project.macros.values() if macro.name == call.function)
        if not all(re.search(r"\balias\s*=|\*\*kwargs", macro.sql) for macro in macros):
            raise self._refusal(f"{call.function}() names a CTE after '{self._old}'.", call.end)
        self._add(call.end, call.end, f", alias={quote}{self._old}{quote}")

    def _calls(self, start: int, end: int) -> Iterator[_Call]:
        unescaped = self._text.replace('\\"', ' "')
        for opening in _CALL.finditer(self._text, start, end):
            given, _ = arguments_at(unescaped, opening.end() - 1, end)
            keys = [each.key for each in given]
            is_two_part = opening[1].endswith("ref") and (keys.count("") == 2 or "model_name" in keys)
            names = _PARAMETERS.get(opening[1], ("package", "model") if is_two_part else ("model",))
            synonyms = {"model_name": "model", "source": "model", "project_or_package": names[0]}
            arguments = {}
            for index, each in enumerate(given):
                name = synonyms.get(each.key, each.key) or "".join(names[index : index + 1])
                is_escaped = self._text[each.value_start - 1] == "\\"
                arguments[name] = _LITERAL.fullmatch(self._text, each.value_start - is_escaped, each.end)
            if is_two_part and given[1:] and self._text[given[1].start] == "{":
                arguments = {"model": arguments.get("package")}  # mock_ref(model, options)
            if given:
                yield _Call(opening[1], arguments, given[-1].end)

    def _add(self, start: int, end: int, text: str) -> None:
        self.edits.append(Replace(self._path, start, end, text, basis=self._text))

    def _refusal(self, message: str, offset: int) -> CannotEdit:
        position = Position(self._path, self._text.count("\n", 0, offset) + 1)
        return CannotEdit(f"{message} Rename it by hand.", position)
