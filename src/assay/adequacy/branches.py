"""Finds the branches of a query, and for each a probe: SQL that gives its number where a row reaches it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from assay.adequacy.sites import (
    FILTERS,
    Choice,
    Site,
    choices_of,
    finest_keys,
    first_aggregate,
    has_totals,
    partition_of,
    sites_of,
    window_of,
)
from assay.adequacy.stages import matters_beyond_its_stage, only_if
from assay.adequacy.words import joined_to, matched, quoted, row_of, unmatched
from assay.sql.outline.clauses import Query, Select, Source
from assay.sql.outline.elements import (
    Element,
    Phrase,
    conjuncts,
    holds,
    is_constant,
    spelling,
    split,
    words_of,
)


@dataclass(frozen=True, slots=True)
class SqlBranch:
    offset: int
    kind: str
    row: str  # what a test needs to reach it


@dataclass(frozen=True, slots=True)
class Probe:
    select: Select | Query
    selector: str  # one of the numbers, or 0
    numbers: tuple[int, ...]
    clause: str  # it is worked out on the rows that reach this clause
    site: Site | None = None  # where it stands, if that may be inside a `case` or a call
    source: str | None = None  # what follows `from`, in place of the select's own
    grouping: str | None = None  # what follows `group by`, likewise


@dataclass
class Branches:
    """A branch's number is its index, plus one."""

    found: list[SqlBranch] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    conditions: list[tuple[Phrase, Sequence[int]]] = field(default_factory=list)
    choices: list[tuple[Choice, Sequence[int]]] = field(default_factory=list)
    matches: list[tuple[Phrase, Sequence[int]]] = field(default_factory=list)  # of joins
    unmatched: list[tuple[Select, Source, int]] = field(default_factory=list)
    arms: list[tuple[Select, int]] = field(default_factory=list)  # of unions
    # Two rows that meet: in a partition with these keys or, for None, in a group.
    meetings: list[tuple[Select, Sequence[Phrase] | None, int]] = field(default_factory=list)

    @cached_property
    def regions(self) -> list[tuple[Phrase, Sequence[int]]]:
        """SQL that cannot change the result unless a row reaches one of these branches."""
        regions = list(self.conditions)
        for choice, numbers in self.choices:
            if not matters_beyond_its_stage(choice.site):
                regions += [(test, numbers[at:]) for at, test in enumerate(choice.tests)]
                results = zip(choice.results, numbers, strict=True)
                regions += [(each, [number]) for each, number in results if each and each not in choice.tests]
        return regions

    def add(self, at: Element | int, kind: str, row: str) -> int:
        self.found.append(SqlBranch(at if isinstance(at, int) else at.start, kind, row))
        return len(self.found)


@lru_cache(maxsize=32)
def branches_of(whole: Query) -> Branches:
    branches = Branches()
    for query in whole.queries():
        _union_arms(branches, query)
        for select in query.selects:
            _filters(branches, select)
            _groups(branches, select)
            _partitions(branches, select)
            for source in select.joins:
                _join(branches, select, source)
            for choice in choices_of(select):
                _choice(branches, choice)
    return branches


def _choice(branches: Branches, choice: Choice) -> None:
    site = choice.site
    add_branches = _alternatives if choice.is_fallback else _arms
    numbers = list(add_branches(branches, choice))
    branches.probes.append(Probe(site.select, choice.giving(numbers), tuple(numbers), site.clause, site))
    branches.choices.append((choice, numbers))


def _alternatives(branches: Branches, choice: Choice) -> Iterator[int]:
    names = [quoted(choice.site.text(test)) for test in choice.tests]
    for at, result in enumerate(choice.results):
        facts = [f"{' and '.join(names[:at])} {'is' if at == 1 else 'are'} null"] if at else []
        if at < len(names):
            facts.append(f"{names[at]} is not" if at else f"{names[at]} is not null")
        yield branches.add(result[0], "coalesce", f"a row where {' and '.join(facts)}")


def _arms(branches: Branches, choice: Choice) -> Iterator[int]:
    site = choice.site
    subject = f"{site.text(choice.subject)} = " if choice.subject else ""
    tests = [quoted(subject + site.text(test)) for test in choice.tests]
    for at, test in enumerate(tests):
        place = choice.tests[at] if site.word == "CASE" else choice.results[at]
        others = ", and no earlier `when` applies" if at else ""
        yield branches.add(place[0], "when", f"a row where {test}{others}")
    written = [*(element for element in site.element.inner if element.word == "ELSE"), *choice.results[-1]]
    row = "a row to which no `when` applies" if len(tests) > 1 else f"a row where {tests[0]} is not true"
    yield branches.add(written[0] if written else site.element.end - 1, "else", row)


def _filters(branches: Branches, select: Select) -> None:
    for clause in FILTERS:
        earlier: list[str] = []
        noun = "a group" if clause == "HAVING" else "a row"
        for condition in conjuncts(select.clauses.get(clause, ())):
            sql = select.query.text(condition)
            if not is_constant(condition):
                others = ", among those that the conditions before it keep" if earlier else ""
                kept = branches.add(condition[0], "keeps", f"{noun} that {quoted(sql)} keeps{others}")
                lost = branches.add(condition[0], "rejects", f"{noun} that {quoted(sql)} rejects{others}")
                selector = f"case when {sql} then {kept} else {lost} end"
                for each in reversed(earlier):
                    selector = only_if(each, selector)
                branches.probes.append(Probe(select, selector, (kept, lost), clause))
                branches.conditions.append((condition, (kept, lost)))
            if spelling(sql) not in ("1=1", "true"):
                earlier.append(sql)


def _groups(branches: Branches, select: Select) -> None:
    text, grouping = select.query.text, None
    if keys := select.clauses.get("GROUP BY"):
        if has_totals(select):  # any two rows would meet in the grand total
            grouping = ", ".join(dict.fromkeys(map(text, finest_keys(keys))))
        is_unnamed = is_constant(keys) or words_of(keys) == ["ALL"]
        same = "in one group" if is_unnamed else f"with the same {quoted(grouping or text(keys))}"
        number = branches.add(select.keywords["GROUP BY"], "group", f"two rows {same}")
    elif first := first_aggregate(select):
        call = [first.near(-1), first.element]
        number = branches.add(call[0], "group", f"two rows for {quoted(text(call))}")
    else:
        return
    branches.meetings.append((select, None, number))
    branches.probes.append(
        Probe(select, only_if("count(*) > 1", number), (number,), "HAVING", grouping=grouping)
    )


def _partitions(branches: Branches, select: Select) -> None:
    first_uses: dict[str, Site] = {}
    for site in sites_of(select):
        if (window := window_of(site)) is not None:
            first_uses.setdefault(site.text(partition_of(window)), site)
    for keys, site in first_uses.items():
        same = f"with the same {quoted(keys)}" if keys else "in this window"
        number = branches.add(site.element, "partition", f"two rows {same}")
        branches.meetings.append((select, split(partition_of(window_of(site) or ()), (",",)), number))
        count = f"count(*) over (partition by {keys})" if keys else "count(*) over ()"
        branches.probes.append(Probe(select, only_if(f"{count} > 1", number), (number,), site.clause))


def _join(branches: Branches, select: Select, source: Source) -> None:
    kinds, text = set(words_of(source.joining)), select.query.text
    is_filtered = source.has_condition and not (source.on and is_constant(source.on))
    if kinds & {"CROSS", "POSITIONAL"} or not (is_filtered or kinds & {"NATURAL", "LEFT"}):
        return
    manner, other = " ".join(kinds & {"NATURAL", "ASOF"}), joined_to(select, source)

    def count(side: str) -> str:
        return f"(select count(*) from {text(source.before)} {manner} {side} join {text(source.phrase)})"

    def add(kind: str, row: str, test: str) -> None:
        number = branches.add(source.joining[0], kind, row)
        branches.probes.append(Probe(select, only_if(test, number), (number,), "", source=""))

    add("matches", matched(other, source), f"{count('inner')} > 0")
    branches.matches.append((source.phrase, [len(branches.found)]))
    if "RIGHT" not in kinds:
        add("left", unmatched(other, source), f"{count('left')} > {count('inner')}")
        if source in select.sources:
            branches.unmatched.append((select, source, len(branches.found)))
    if kinds & {"RIGHT", "FULL"}:
        add("right", unmatched(source, other), f"{count('right')} > {count('inner')}")


def _union_arms(branches: Branches, query: Query) -> None:
    for at, arm in enumerate(query.arms):
        if any(operator[0].word == "UNION" for operator in query.operators[max(at - 1, 0) : at + 1]):
            select = next((each for each in query.selects if holds(each.phrase, arm[0])), None)
            if select and not select.sources and "WHERE" not in select.clauses:
                continue  # it always gives its row
            what = " ".join(row_of(select.sources[0])) if select and select.sources else "a row"
            body = select.body if select else arm[0].inner if arm[0].word == "(" else arm
            number = branches.add(body[0], "union", f"{what} that this arm of the union gives")
            branches.arms += [(select, number)] if select else []
            source = f"({query.text(body)}) as assay_arm"
            branches.probes.append(Probe(select or query, str(number), (number,), "", source=source))
