"""Which CTEs and columns can reach a query's result. In doubt, it counts as used."""

from __future__ import annotations

from dataclasses import dataclass, field

from assay.adequacy.outline import Cte, Query, Select
from assay.adequacy.pieces import Run, flattened, names_in, words_of

_ALL = "*"
_BY_POSITION_OR_PATTERN = frozenset({"COLUMNS", "NATURAL", "PIVOT", "UNPIVOT"})


@dataclass
class Usage:
    unused_ctes: list[Run] = field(default_factory=list)
    unused_items: list[Run] = field(default_factory=list)
    _wanted: dict[str, set[str]] = field(default_factory=dict)  # by the name of a table, its columns

    def is_unused(self, offset: int) -> bool:
        return _inside(self.unused_ctes, offset) or _inside(self.unused_items, offset)

    def is_never_run(self, offset: int) -> bool:
        return _inside(self.unused_ctes, offset)

    def follow(self, query: Query, wanted: set[str]) -> None:
        if len(query.arms) > 1:  # the arms' columns meet by position, and may be compared
            wanted = {_ALL}
        for select in query.selects:
            self._follow_select(select, wanted)
        for inner in query.bracketed:
            self.follow(inner, wanted)
        if len(query.selects) + len(query.bracketed) < len(query.arms):
            self._want(names_in([piece for arm in query.arms for piece in arm]), {_ALL})
        for cte in reversed(query.ctes):
            is_positional = query.is_recursive or cte.run[1].word == "(" or _reads_itself(cte)
            if cte.name not in self._wanted:
                self.unused_ctes.append(cte.run)
            elif cte.query:
                self.follow(cte.query, {_ALL} if is_positional else self._wanted[cte.name])
            else:
                self._want(names_in(cte.run[1:]), {_ALL})

    def _follow_select(self, select: Select, wanted: set[str]) -> None:
        others = [piece for clause, run in select.clauses.items() if clause != "SELECT" for piece in run]
        listed = [*select.clauses.get("GROUP BY", ()), *select.clauses.get("ORDER BY", ())]
        if select.distinct or any(piece.literal or piece.word == "ALL" for piece in listed):
            wanted = {_ALL}
        read, has_star = names_in(others), not select.items
        for item in reversed(select.items):  # an item may use the alias of an earlier one
            is_star = _is_star(item)
            if is_star or _ALL in wanted or item[-1].name in wanted | read or _multiplies_rows(item):
                read |= names_in(item)
                has_star |= is_star
            else:
                self.unused_items.append(item)
        aliases = {source.alias for source in select.sources}
        if _BY_POSITION_OR_PATTERN.intersection(words_of(flattened(select.run))) or _reads_rows(
            select, aliases
        ):
            read.add(_ALL)
        read |= wanted if has_star else set()
        for source in select.sources:
            is_renamed = len(source.table) > 1 and source.table[-1].word == "("
            self._want({piece.name for piece in flattened(source.table)}, {_ALL} if is_renamed else read)
        tables = [
            piece for source in select.sources if source.table[-1].word != "(" for piece in source.table
        ]
        for piece, inner in select.subqueries.items():
            before = [each.word for each in flattened(select.run) if each.end <= piece.start][-1:]
            self.follow(inner, set() if before == ["EXISTS"] else read if piece in tables else {_ALL})

    def _want(self, tables: set[str], columns: set[str]) -> None:
        for name in tables:
            self._wanted.setdefault(name, set()).update(columns)


def usage_of(query: Query) -> Usage:
    usage = Usage()
    usage.follow(query, {_ALL})
    return usage


def _inside(runs: list[Run], offset: int) -> bool:
    return any(run[0].start <= offset < run[-1].end for run in runs)


def _reads_itself(cte: Cte) -> bool:
    """Some warehouses need no `recursive` for that."""
    return bool(cte.query and len(cte.query.arms) > 1 and cte.name in names_in(cte.query.run))


def _is_star(item: Run) -> bool:
    return any(piece.word == "*" and (at == 0 or item[at - 1].word == ".") for at, piece in enumerate(item))


def _multiplies_rows(item: Run) -> bool:
    return any(
        name.startswith(("unnest", "explode", "generate_", "json", "regexp_")) for name in names_in(item)
    )


def _reads_rows(select: Select, aliases: set[str]) -> bool:
    """Whether a table's name stands for its whole row, as in `to_json(orders)` or `f(orders.*)`."""
    pieces = flattened([piece for clause, run in select.clauses.items() if clause != "FROM" for piece in run])
    words = words_of(pieces)
    is_nested_star = any(
        p.inner and "*" in words_of(p.inner[-1:]) and "." in words_of(p.inner) for p in pieces
    )
    return is_nested_star or any(
        piece.name in aliases and words[at + 1 : at + 2] != ["."] and words[at - 1] not in ("FROM", "AS")
        for at, piece in enumerate(pieces)
        if piece.name
    )
