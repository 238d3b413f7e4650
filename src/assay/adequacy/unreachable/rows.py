"""One row of a select, followed back through its CTEs and joins to the tables, with what is true of it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from assay.adequacy.sites import first_aggregate
from assay.adequacy.unreachable.logic import Formula, TooHard, all_of, any_of, flag, negated
from assay.adequacy.unreachable.promises import Promises
from assay.adequacy.unreachable.reading import Reader
from assay.adequacy.unreachable.terms import NULL, Constant, Term, Unknown, compared, either, is_null, unknown
from assay.sql.order import parts
from assay.sql.outline.clauses import Query, Select, Source
from assay.sql.outline.elements import Element, Phrase, after, conjuncts, holds, names_in, words_of

_PLAIN_JOINS = frozenset({"JOIN", "INNER", "LEFT", "OUTER", "CROSS"})
_MOST_ROWS = 60  # that one proof follows


@dataclass(frozen=True)
class Setting:
    promises_of: Callable[[Sequence[str]], Promises]  # by the parts of a table's name
    is_fixed: Callable[[Element], bool]  # for a literal: it is the same however the template is rendered


@dataclass(frozen=True)
class Step:
    """A column of one item of a row's FROM."""

    row: Row
    source: Source
    name: str


class Row:
    """In a select with groups, it is any one row of the group."""

    def __init__(
        self, select: Select, setting: Setting, outer: Row | None = None, *, is_blind: bool = False
    ) -> None:
        """A blind row knows nothing of its columns."""
        self.select, self.setting, self._is_blind = select, setting, is_blind
        self._family: list[Row] = outer._family if outer else []
        self._place = len(self._family)
        self._family.append(self)
        self._inner: dict[Source, Row | None] = {}
        self._promised: dict[tuple[Source, str], Formula] = {}
        self.reader = Reader(select, self._place, self._column, setting.is_fixed, self._meaning)
        self.has_plain_joins = all(_PLAIN_JOINS.issuperset(words_of(each.joining)) for each in select.sources)

    @cached_property
    def items(self) -> list[parts.Item]:
        return parts.items_of(self.select)

    @cached_property
    def stands_for_totals(self) -> bool:
        """Such a row of the result may come from no row at all, or have NULL for a key."""
        keys = self.select.clauses.get("GROUP BY", ())
        is_keyless = not parts.group_values(self.select) and bool(keys or first_aggregate(self.select))
        return is_keyless or parts.has_grouping_sets(self.select)

    def conditions(self, *clauses: str) -> list[Formula]:
        listed = (each for clause in clauses for each in conjuncts(self.select.clauses.get(clause, ())))
        return [self.holds(each) for each in listed]

    def holds(self, condition: Phrase) -> Formula:
        try:
            return self.reader.truth(condition)[0]
        except TooHard:
            return flag(self._place, condition[0].start)

    def facts(self, sources: Sequence[Source]) -> list[Formula]:
        """What the joins make true, and what is true of the rows that have been looked at in these."""
        found: list[Formula] = []
        for source in () if self._is_blind else sources:
            known = [self.holds(each) for each in conjuncts(source.on)] if self.has_plain_joins else []
            found += [any_of(self._is_absent(source), each) for each in known]
        if not self._is_blind and not self.has_plain_joins:
            found += self._outer_join_facts(sources)
        for source in sources:
            known = [fact for (owner, _), fact in self._promised.items() if owner is source]
            if (inner := self._inner.get(source)) and not inner.stands_for_totals:
                known += [*inner.conditions("WHERE", "HAVING", "QUALIFY"), *inner.facts(inner.select.sources)]
            found += [any_of(self._is_absent(source), each) for each in known]
        return found

    def _outer_join_facts(self, sources: Sequence[Source]) -> Iterator[Formula]:
        """With right and full joins, some side is there, and a condition holds where both are."""
        known = _PLAIN_JOINS | {"FULL", "RIGHT"}
        if all(each.joining and known.issuperset(words_of(each.joining)) for each in self.select.sources[1:]):
            yield negated(all_of(*map(self._is_absent, sources)))
            for source in sources:
                is_alone = any_of(self._is_absent(source), all_of(*map(self._is_absent, source.earlier)))
                yield from (any_of(is_alone, self.holds(each)) for each in conjuncts(source.on))

    def _is_absent(self, source: Source) -> Formula:
        may_be = not self.has_plain_joins or "LEFT" in words_of(source.joining)
        return may_be and flag(self._place, source.phrase[0].start, "is absent")

    def inner(self, source: Source) -> Row | None:
        if source not in self._inner:
            query = parts.query_read(source, self.select)
            select = only_select(query) if query and len(self._family) < _MOST_ROWS else None
            self._inner[source] = Row(select, self.setting, self) if select else None
        return self._inner[source]

    def table(self, source: Source) -> tuple[str, ...]:
        return () if parts.cte_read(source, self.select) else tuple(parts.table_path(source))

    def _meaning(self, element: Element) -> Hashable:
        """Empty, unless the name may be an alias of the select list. Warehouses differ on which wins."""
        for item in self._aliases.get(element.name, ()):
            if not holds(self.select.clauses.get("SELECT", ()), element):
                return next((name for name, each in self.select.clauses.items() if holds(each, element)), "?")
            if item.value[-1].end <= element.start:
                return "SELECT"
        return ""

    @cached_property
    def _aliases(self) -> dict[str, list[parts.Item]]:
        found: dict[str, list[parts.Item]] = {}
        for item in (each for listed in self.items for each in (listed, *parts.star_changes(listed))):
            if item.name and (parts.column_in(item.value) or "??")[1] != item.name.name:
                found.setdefault(item.name.name, []).append(item)
        return found

    def may_be_alias(self, phrase: Phrase) -> bool:
        return len(phrase) == 1 and bool(self._meaning(phrase[0]))

    def step(self, phrase: Phrase) -> Step | None:
        """Where a plain column is from, if that is sure."""
        if not (column := parts.column_in(phrase)) or self._is_blind or self.may_be_alias(phrase):
            return None
        return self.step_to(*column)

    def step_to(self, table: str, name: str) -> Step | None:
        sources = self.select.sources
        if table:
            sources = [each for each in sources if each.alias.rpartition(".")[2] == table]
        elif len(sources) > 1:
            is_merged = any(name in names_in(after(each.phrase, "USING")) for each in sources)
            sources = [each for each in sources if self._has(each, name)]
            if is_merged or not self.has_plain_joins:
                return None
        return Step(self, sources[0], name) if len(sources) == 1 else None

    def _has(self, source: Source, name: str) -> bool:
        if (inner := self.inner(source)) is None:
            return name in self.setting.promises_of(self.table(source)).columns
        found = inner.output(name)
        return inner._has(found.source, name) if isinstance(found, Step) else found is not None

    def output(self, name: str) -> Step | Phrase | None:
        """The expression that gives this column of the result, or the column that a star passes on."""
        named = [item.value for item in self.items if item.name and item.name.name == name]
        stars = [item for item in self.items if item.is_star]
        starred = [self._starred(item, name) for item in stars]
        sure = [each for each in starred if each and self._has(each.source, name)]
        if named:  # beside a star with the same name, it is not sure which is meant
            return named[0] if len(named) == 1 and not sure else None
        candidates = starred if len(stars) == 1 else sure
        return candidates[0] if len(candidates) == 1 else None

    def _starred(self, item: parts.Item, name: str) -> Step | None:
        words = words_of(item.value)
        changes = item.value[words.index("*") + 1 :] if "*" in words else item.value
        if changes and (changes[0].word not in ("EXCEPT", "EXCLUDE", "REPLACE") or name in names_in(changes)):
            return None
        return self.step_to(item.value[0].name, name) if words.index("*") in (0, 2) else None

    def steps(self, step: Step | None) -> Iterator[Step]:
        """The step, and those by which the value came there unchanged."""
        while step:
            yield step
            if (inner := step.row.inner(step.source)) is None or inner.stands_for_totals:
                return
            found = inner.output(step.name)
            step = found if found is None or isinstance(found, Step) else inner.step(found)

    def _column(self, phrase: Phrase) -> Term | None:
        return self.value(step) if (step := self.step(phrase)) else None

    def value(self, step: Step) -> Term:
        source, name = step.source, step.name
        term: Term = unknown(self._place, source.phrase[0].start, name)
        if inner := self.inner(source):
            found = inner.output(name)
            if isinstance(found, Step):
                term = term if inner.stands_for_totals else inner.value(found)
            elif found and (not inner.stands_for_totals or words_of(found) == ["COUNT", "("]):
                term = inner.reader.term(found)
        elif name in (promises := self.setting.promises_of(self.table(source))).columns:
            own = unknown(self._place, source.phrase[0].start, name)
            is_document = name in promises.documents
            term = Unknown(own.key, name not in promises.not_null and own.is_null, None, is_document)
            if (listed := promises.accepted.get(name)) and (source, name) not in self._promised:
                has_nan = not self.select.query.syntax.guarantees.numbers_are_ordered
                equal = (compared(term, "=", Constant(each), has_nan=has_nan)[0] for each in listed)
                self._promised[source, name] = any_of(is_null(term), *equal)
        return either(self._is_absent(source), NULL, term)


def only_select(query: Query) -> Select | None:
    around: Query | None = query
    while around and not around.is_recursive:
        around = around.parent
    return query.selects[0] if len(query.arms) == 1 and query.selects and around is None else None
