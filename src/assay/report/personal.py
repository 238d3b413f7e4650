"""Which columns of a test's stored failures may hold personal data. In doubt, a column does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import NoReturn

from assay.errors import AssayError, Unsupported
from assay.project.model import Project
from assay.render.interface import Overrides
from assay.render.renderer import Renderer
from assay.report.artifacts import Run
from assay.report.graph import Entry, Graph, config_of, meta_of
from assay.report.renames import ANY, UNNAMED, UNREADABLE, Renames, read_renames

_WORDS = ("pii", "phi", "personal", "sensitive", "gdpr", "confidential", "masking_policy")
_MARK = re.compile(rf"(?:^|_)(?:{'|'.join(_WORDS)})(?:_|$)")
_NEGATION = re.compile(r"(?:no|non|not)_")
_NO = ("false", "no", "none", "0", "")
_DBTS_COLUMNS = ("unique_field", "value_field", "from_field", "n_records")
_COPY_NUMBER = re.compile(r"[_:]\d+$")  # what DuckDB adds to a name that a join gives twice


@dataclass(frozen=True)
class Personal:
    names: frozenset[str] = frozenset()  # lower case, as are the rest
    is_whole: bool = False  # every column is, but for the cleared
    cleared: frozenset[str] = frozenset()
    is_marked: bool = False  # there is a mark on this node or above it


class PersonalData:
    def __init__(self, project: Project, graph: Graph, run: Run) -> None:
        self._project, self._graph, self._run = project, graph, run
        self._own_words = set(map(_word, project.settings.personal_tags))
        self._renderer = Renderer(project, "run")
        self._renames: dict[str, Renames] = {}
        self._marked = {key: self._columns(entry, True) for key, entry in graph.entries.items()}
        self._anywhere = {name for names in self._marked.values() for name in names}
        self._mark_origins()
        self._known: dict[str, Personal] = {}

    def masking(self, test: str) -> dict[str, list[str] | None]:
        """The names to hide and, if all others are to be hidden too, the only ones to show."""
        for key in self._parents_first([test]):
            if key not in self._known:
                self._known[key] = self._work_out(key)
        found = self._known[test]
        return {
            "hidden": sorted(found.names | (self._anywhere - found.cleared)),
            "shown": sorted(found.cleared) if found.is_whole else None,
        }

    def stand_ins(self, test: str, masked: Sequence[str]) -> dict[str, str]:
        """Other headings for the masked columns that no file names: a pivot makes names of values."""
        written = [*self._anywhere, *_DBTS_COLUMNS]
        for key in self._graph.with_ancestors([test] if masked else []):
            written += self._graph.entries[key].get("columns") or ()
            if (node := self._project.nodes.get(key)) and node.resource_type not in ("seed", "source"):
                with suppress(AssayError):  # with --manifest, a file may be absent
                    written.append(self._project.read(node.path))
        text = "\n".join(written).lower()
        patterns = {name: re.escape(_COPY_NUMBER.sub("", name.lower())) for name in masked}
        unknown = [name for name in masked if not re.search(rf"(?<!\w){patterns[name]}(?![^\W_])", text)]
        return {name: f"hidden column {number}" for number, name in enumerate(unknown, 1)}

    def _work_out(self, key: str) -> Personal:
        entry = self._graph.entries[key]
        parents = [self._known[parent] for parent in self._graph.parents(key)]
        names = self._marked[key].union(*(parent.names for parent in parents))
        is_whole = self._verdict(entry) is True or ANY in names or any(each.is_whole for each in parents)
        is_marked = is_whole or bool(self._marked[key]) or any(each.is_marked for each in parents)
        cleared = {
            name
            for parent in parents
            for name in parent.cleared
            if self._verdict(entry) is not True and not any(self._covers(other, name) for other in parents)
        }
        if is_marked or self._anywhere:
            read = Personal(frozenset(names), is_whole, frozenset(cleared))
            names |= self._renames_of(key).forward(lambda name: self._covers(read, name))
            if UNNAMED in names and is_marked:
                is_whole, cleared = True, set()
        own = self._columns(entry, False)
        names -= {UNNAMED, ANY, *own}
        return Personal(frozenset(names), is_whole, frozenset((cleared | own) - names), is_marked)

    def _covers(self, personal: Personal, name: str) -> bool:
        spellings = {name, _COPY_NUMBER.sub("", name)}
        is_suspect = personal.is_whole or not spellings.isdisjoint(self._anywhere)
        return not spellings.isdisjoint(personal.names) or (is_suspect and name not in personal.cleared)

    def _mark_origins(self) -> None:
        """What a marked column is made from is as personal as it is."""
        for key in reversed(self._parents_first(key for key, names in self._marked.items() if names)):
            self._marked[key] = self._renames_of(key).backward(self._marked[key])
            for parent in self._graph.parents(key):
                self._marked[parent] |= self._marked[key]

    def _parents_first(self, keys: Iterable[str]) -> list[str]:
        graph = self._graph
        return list(
            TopologicalSorter({key: graph.parents(key) for key in graph.with_ancestors(keys)}).static_order()
        )

    def _renames_of(self, key: str) -> Renames:
        if key not in self._renames:
            adapter = self._project.target.adapter
            try:
                each = [read_renames(sql, adapter) for sql in self._queries(key)]
                self._renames[key] = Renames(tuple(pair for one in each for pair in one.made_from))
            except AssayError:
                self._renames[key] = UNREADABLE
        return self._renames[key]

    def _queries(self, key: str) -> set[str]:
        """As dbt ran it, and as each kind of run would."""
        if key.startswith(("source.", "seed.")):
            return set()
        result, node = self._run.results.get(key), self._project.nodes.get(key)
        ran = {result.sql} if result and result.sql else set()
        is_incremental = node is not None and node.materialized == "incremental"
        if ran and not is_incremental:
            return ran
        if node is None:
            raise Unsupported("dbt did not record the test's SQL.")
        return ran | {
            self._renderer.render(node, _NoWarehouse(), Overrides({"is_incremental": value})).sql
            for value in {False, is_incremental}
        }

    def _columns(self, entry: Entry, verdict: bool) -> set[str]:
        columns = entry.get("columns") or {}
        names = {
            name.strip('"`').lower() for name, column in columns.items() if self._verdict(column) is verdict
        }
        # A marked field makes its whole struct personal.
        return names | {name.partition(".")[0] for name in names if verdict}

    def _verdict(self, entry: Entry) -> bool | None:
        """True if it is marked as personal, False if it is marked as not, else None."""
        # A generic test's own `tags` are those of its column, which say nothing of the other columns.
        tags = [
            *_listed(config_of(entry).get("tags")),
            *_listed(entry.get("tags")) * (not entry.get("column_name")),
        ]
        said = [True for tag in tags if self._is_mark(tag)] + [True] * bool(entry.get("policy_tags"))
        for name, value in meta_of(entry).items():
            if self._is_mark(name):
                said.append(str(value).lower() not in _NO)
            elif any(_word(each) in (*_WORDS, *self._own_words) for each in _listed(value)):
                said.append(True)
        return any(said) if said else None

    def _is_mark(self, text: object) -> bool:
        word = _word(text)
        return word in self._own_words or (bool(_MARK.search(word)) and not _NEGATION.match(word))


class _NoWarehouse:
    def tables(self, *_: object) -> NoReturn:
        raise Unsupported("The model's SQL depends on the warehouse.")

    columns = query = tables


def _word(text: object) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(text))).lower()


def _listed(value: object) -> list[object]:
    return (
        list(value) if isinstance(value, Sequence) and not isinstance(value, str) else [value] * bool(value)
    )
