"""Moves each filter that may fail as near to its table as a planner may, past the filters that guard it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from assay.sql.order import parts
from assay.sql.order.terms import COMPARISONS, Term, may_fail, term_of
from assay.sql.outline.clauses import Query, Select, Source, is_query
from assay.sql.outline.elements import Phrase, conjuncts, flattened, names_in, split, words_of
from assay.sql.rewrites.edits import edited

_UNNAMED = "\0"


@dataclass(frozen=True)
class Moved:
    """A filter, or one side of a join condition, with the guards that are sure to come before it."""

    term: Term
    is_condition: bool
    is_at_join: bool
    guards: Sequence[Term] = ()


@lru_cache(maxsize=256)
def risky_filters(whole: Query, views: tuple[Query, ...]) -> list[tuple[Select, Phrase]]:
    """Those that may fail, or that name a column which may. It needs no syntax tree."""
    names: set[str] = set()
    found = []
    for top in (*views, whole):
        for select in sorted(_live(top), key=lambda each: each.phrase[-1].end):
            computed = _note_risky_columns(select, names)
            if top is whole:
                conditions = [*_conditions(select), *conjuncts(select.clauses.get("HAVING", ()))]
                found += [(select, each) for each in conditions if may_fail(each) or names & names_in(each)]
            names |= computed
    return found


def _note_risky_columns(select: Select, names: set[str]) -> set[str]:
    """Adds the names that its own filters can read, and gives those that only later selects can."""
    if names:
        names.update(name for source in select.sources for name in parts.renamed_read(source, select)[1])
    later, first = set(), parts.items_of(select.query.selects[0])
    for place, selected in enumerate(parts.items_of(select)):
        for item in parts.star_changes(selected) if selected.is_star else [selected]:
            if may_fail(item.value) or (names and names & names_in(item.value)):
                # A union's first arm names the column. One with no name may still get one from a list.
                named = (each.name for each in (item, *first[place : place + 1]))
                later |= {name.name if name else _UNNAMED for name in named}
                if item.name and item.name.name not in names_in(item.value):
                    names.add(item.name.name)
    return later


def _live(whole: Query) -> list[Select]:
    """Without those of CTEs that nothing reads."""
    waiting, seen = [whole], {whole}
    for query in waiting:
        inner = [*query.bracketed, *query.embedded]
        for select in query.selects:
            inner += select.subqueries.values()
            sources = (parts.renamed_read(source, select)[0] for source in select.sources)
            inner += [cte.query for source in sources if (cte := parts.cte_read(source, select))]
        waiting += [each for each in dict.fromkeys(inner) if each not in seen]
        seen.update(inner)
    return [select for query in waiting for select in query.selects]


def _conditions(select: Select) -> list[Phrase]:
    written = [select.clauses.get("WHERE", ()), *(source.on for source in select.sources)]
    return [each for condition in written for each in conjuncts(condition)]


class Planner:
    def __init__(
        self, view_at: Callable[[Sequence[str]], Query | None], columns_of: Callable[[str], Collection[str]]
    ) -> None:
        """`view_at` gives a table's SQL, if the warehouse merges that with the query that reads it.

        `columns_of` gives the columns of a query, in lower case.
        """
        self._view_at, self._columns_of = view_at, columns_of

    def probes(self, select: Select, condition: Phrase) -> Iterator[str]:
        """Queries that work the condition out on all the rows that it may meet."""
        if parts.has_aggregate(condition, select) or not (term := term_of(condition, select)):
            return
        term = self._without_aliases(term, select, parts.items_of(select))
        has_query = any(map(is_query, flattened(condition)))
        if not has_query and self._source_of(term, select):
            yield from self._lowered(Moved(term, True, False), select, condition)
            return
        sides = [] if "OR" in words_of(condition) else split(condition, (*COMPARISONS, "IN", "NOT"))
        for side in sides:
            if not any(map(is_query, flattened(side))) and (own := term_of(side, select)):
                yield from self._lowered(Moved(own, False, not has_query), select, condition)
        if not sides and not has_query:
            yield from self._lowered(Moved(term, True, True), select, condition)

    def _lowered(self, moved: Moved, select: Select, own: Phrase = ()) -> Iterator[str]:
        source = self._source_of(moved.term, select)
        moved = replace(moved, is_at_join=moved.is_at_join or source is None)
        guards = [*moved.guards, *self._guards(select, source, own, moved.is_at_join)]
        guards = [each for each in guards if source is None or self._source_of(each, select) is source]
        arms = self._arms(source, select) if source else []
        listed = parts.renamed_read(source, select)[1] if source else []
        terms = [self._through(moved.term, arm, listed) for arm in arms]
        if arms and all(terms):
            for arm, term in zip(arms, filter(None, terms), strict=True):
                kept = filter(None, (self._through(guard, arm, listed) for guard in guards))
                sure = [guard for guard in kept if moved.is_at_join or guard.is_plain]
                yield from self._lowered(replace(moved, term=term, guards=sure), arm)
        elif moved.term.may_fail and select.sources:
            value = f"case when {moved.term.sql} then 1 end" if moved.is_condition else moved.term.sql
            rows = select.query.text(source.table) if source else _joined(select)
            where = " and ".join(f"({guard.sql})" for guard in guards)
            yield _with_ctes(f"select {value} as probe from {rows}{' where ' * bool(where)}{where}", select)

    def _guards(self, select: Select, source: Source | None, own: Phrase, is_at_join: bool) -> Iterator[Term]:
        if not (cheap := select.query.syntax.planning.cheap_operators):
            return
        for condition in _conditions(select):
            if condition[0] is not next(iter(own), None) and (term := term_of(condition, select)):
                is_cheap = _is_cheap(condition, cheap)
                if (is_cheap or is_at_join) and (source or self._source_of(term, select)):
                    yield replace(term, is_plain=is_cheap)

    def _source_of(self, term: Term, select: Select) -> Source | None:
        """The one item of FROM that has all its columns."""
        if len(select.sources) == 1:
            return select.sources[0]

        def has(source: Source, table: str, name: str) -> bool:
            return source.alias == table if table else self._has(source, select, name)

        having = (s for s in select.sources if all(has(s, each.table, each.name) for each in term.columns))
        return next(having, None)

    def _has(self, source: Source, select: Select, name: str) -> bool:
        return name in self._columns_of(
            _with_ctes(f"select * from {select.query.text(source.table)}", select)
        )

    def _without_aliases(self, term: Term, select: Select, items: Sequence[parts.Item]) -> Term:
        """Some warehouses let a select read its own aliases, where no table has a column of that name."""
        values = {}
        for column in term.columns:
            values[column] = Term([column], is_plain=True)
            for place, item in enumerate(() if column.table else items):
                is_new = (
                    item.name and item.name.name == column.name and column.name not in names_in(item.value)
                )
                if not is_new or not _is_of_one_row(item.value, select):
                    continue
                if not any(self._has(source, select, column.name) for source in select.sources):
                    values[column] = self._value(item.value, select, items[:place])
        return term if all(value.pieces == [c] for c, value in values.items()) else term.with_values(values)

    def _value(self, value: Phrase, select: Select, earlier: Sequence[parts.Item]) -> Term:
        term = term_of(value, select) or Term([f"({select.query.text(value)})"])
        return self._without_aliases(term, select, earlier)

    def _through(self, term: Term, arm: Select, listed: Sequence[str]) -> Term | None:
        """In terms of what the select reads. None if the term needs what it works out from several rows."""
        names = [item.name and item.name.name for item in parts.items_of(arm.query.selects[0])]
        names[: len(listed)] = listed
        items, values = parts.items_of(arm), {}
        changed = {c.name.name: c.value for item in items for c in parts.star_changes(item) if c.name}
        windows = [each for each in flattened(arm.body) if "PARTITION BY" in words_of(each.inner)]
        for column in term.columns:
            place = names.index(column.name) if column.name in names and len(items) == len(names) else None
            if value := changed.get(column.name) if place is None else items[place].value:
                if not _is_of_one_row(value, arm):
                    return None
                values[column] = self._value(value, arm, items[: place or 0])
            elif (table := self._star_with(column.name, arm)) is not None:
                values[column] = column.of(table)
            else:
                return None
            # A filter passes a window only on the columns that partition it.
            partitions = (split(each.inner, ("ORDER BY",))[0] for each in windows)
            read = {each.name for each in values[column].columns}
            is_partition = sum(read <= names_in(each) for each in partitions)
            if is_partition < words_of(flattened(arm.body)).count("OVER"):
                return None
        return term.with_values(values)

    def _star_with(self, name: str, select: Select) -> str | None:
        """The table of the star that selects this column, or empty if the star names none."""
        stars = [item.value[:1] for item in parts.items_of(select) if item.is_star]
        if len(stars) > 1:
            having = {"", *(each.alias for each in select.sources if self._has(each, select, name))}
            stars = [star for star in stars if star[0].name in having]
        return next((select.query.text(star) if star[0].name else "" for star in stars), None)

    def _arms(self, source: Source, select: Select) -> list[Select]:
        """The selects into which a filter on this source can move."""
        source = parts.renamed_read(source, select)[0]
        cte, path = parts.cte_read(source, select), parts.table_path(source)
        query = cte.query if cte else self._view_at(path) if path else parts.query_read(source, select)
        if not query or query.is_recursive or len(query.selects) != len(query.arms):
            return []
        if cte:
            words, top = words_of(cte.phrase), cte.query.parent or query
            reads = (
                parts.cte_read(s, each) for q in top.queries() for each in q.selects for s in each.sources
            )
            is_shared = query.syntax.planning.stores_shared_ctes and sum(read is cte for read in reads) > 1
            if "NOT" not in words and (is_shared or "MATERIALIZED" in words):
                return []
        is_cut = any(word in arm.clauses for arm in query.selects for word in ("LIMIT", "OFFSET", "FETCH"))
        return [] if is_cut else query.selects


def _is_cheap(condition: Phrase, operators: Collection[str]) -> bool:
    """A column against a constant, or a test for NULL."""
    words = words_of(condition)
    if words[-2:] in (["IS", "NULL"], ["NOT", "NULL"]):
        return bool(parts.column_in(condition[: words.index("IS")])) if "IS" in words else False
    is_comparison = len(words) > 2 and words[-2] in operators and condition[-1].literal
    return bool(parts.column_in(condition[:-2] if is_comparison else condition))


def _is_of_one_row(value: Phrase, select: Select) -> bool:
    return "over" not in names_in(value) and not parts.has_aggregate(value, select)


def _joined(select: Select) -> str:
    """Its FROM, with only the join conditions that a planner is sure to apply first."""
    written = select.clauses["FROM"]
    conditions = (each for source in select.sources for each in conjuncts(source.on))
    loose = [each for each in conditions if "=" not in words_of(each) or may_fail(each)]
    start = written[0].start
    return edited(
        select.query.text(written), [(c[0].start - start, c[-1].end - start, "1 = 1") for c in loose]
    )


def _with_ctes(sql: str, select: Select) -> str:
    query: Query | None = select.query
    while query:
        if earlier := [cte for cte in query.ctes if cte.phrase[-1].end <= select.phrase[0].start]:
            listed = ", ".join(query.text(cte.phrase) for cte in earlier)
            sql = f"with {'recursive ' * query.is_recursive}{listed} select * from ({sql}) as probed"
        query = query.parent
    return sql
