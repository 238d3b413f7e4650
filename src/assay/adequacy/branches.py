"""Finds the branches of a query, and for each a probe: SQL that gives its number where a row reaches it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from assay.adequacy import words
from assay.adequacy.outline import Query, Select, Source
from assay.adequacy.pieces import Piece, Run, holds, is_constant, words_of
from assay.adequacy.sites import (
    FILTERS,
    Choice,
    Site,
    choosing,
    conjuncts,
    partition_of,
    sites_of,
    window_of,
)
from assay.adequacy.usage import usage_of
from assay.adequacy.words import quoted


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


@dataclass
class Branches:
    """A branch's number is its index, plus one."""

    found: list[SqlBranch] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    # SQL that cannot change the result unless a row reaches one of these branches.
    regions: list[tuple[Run, Sequence[int]]] = field(default_factory=list)

    def add(self, at: Piece | int, kind: str, row: str) -> int:
        self.found.append(SqlBranch(at if isinstance(at, int) else at.start, kind, row))
        return len(self.found)


@lru_cache(maxsize=32)
def branches_of(whole: Query) -> Branches:
    branches = Branches()
    for query in whole.queries():
        _union_arms(branches, query)
        for select in query.selects:
            sites = sites_of(select)
            _filters(branches, select)
            _groups(branches, select, sites)
            for source in select.sources[1:]:
                _join(branches, select, source)
            for choice in filter(None, map(choosing, sites)):
                _choice(branches, choice)
    usage = usage_of(whole)
    branches.probes = [p for p in branches.probes if not usage.is_never_run(p.select.run[0].start)]
    return branches


def _choice(branches: Branches, choice: Choice) -> None:
    site, numbers = choice.site, []
    equal = f"{site.text(choice.subject)} = " * bool(choice.subject)
    tests = [quoted(equal + site.text(test)) for test in choice.tests]
    for at, result in enumerate(choice.results):
        is_last = at == len(tests)
        if choice.is_fallback:
            nulls = [f"{' and '.join(tests[:at])} {'is' if at == 1 else 'are'} null"] * bool(at)
            present = [f"{test} is not{' null' * (not at)}" for test in tests[at : at + 1]]
            numbers.append(
                branches.add(result[0], "coalesce", f"a row where {' and '.join(nulls + present)}")
            )
        elif is_last:
            written = (
                piece.start
                for piece in [*site.piece.inner, *result]
                if piece.word == "ELSE" or piece in result
            )
            row = "a row to which no `when` applies" if at > 1 else f"a row where {tests[0]} is not true"
            numbers.append(branches.add(next(written, site.piece.end - 1), "else", row))
        else:
            row = f"a row where {tests[at]}{', and no earlier `when` applies' * bool(at)}"
            numbers.append(
                branches.add(choice.tests[at][0] if site.word == "CASE" else result[0], "when", row)
            )
    branches.probes.append(Probe(site.select, choice.giving(numbers), tuple(numbers), site.clause, site))
    if site.clause != "FROM":  # a join's condition is also tried on pairs that no probe sees
        branches.regions += [(test, numbers[at:]) for at, test in enumerate(choice.tests)]
        results = enumerate(choice.results)
        branches.regions += [
            (each, [numbers[at]]) for at, each in results if each and each not in choice.tests
        ]


def _filters(branches: Branches, select: Select) -> None:
    for clause in FILTERS:
        earlier: list[str] = []
        noun = "a group" if clause == "HAVING" else "a row"
        for condition in conjuncts(select.clauses.get(clause, ())):
            sql = select.query.text(condition)
            if not is_constant(condition):
                others = ", among those that the conditions before it keep" * bool(earlier)
                kept = branches.add(condition[0], "keeps", f"{noun} that {quoted(sql)} keeps{others}")
                lost = branches.add(condition[0], "rejects", f"{noun} that {quoted(sql)} rejects{others}")
                opening = "".join(f"case when {each} then " for each in (*earlier, sql))
                selector = f"{opening}{kept} else {lost} end{' else 0 end' * len(earlier)}"
                branches.probes.append(Probe(select, selector, (kept, lost), clause))
                branches.regions.append((condition, (kept, lost)))
            if "".join(sql.lower().split()) not in ("1=1", "true"):
                earlier.append(sql)


def _groups(branches: Branches, select: Select, sites: Sequence[Site]) -> None:
    def add(at: Piece, kind: str, row: str, count: str, clause: str) -> None:
        number = branches.add(at, kind, row)
        branches.probes.append(
            Probe(select, f"case when {count} > 1 then {number} else 0 end", (number,), clause)
        )

    text = select.query.text
    if keys := select.clauses.get("GROUP BY"):
        same = (
            "in one group"
            if is_constant(keys) or words_of(keys) == ["ALL"]
            else f"with the same {quoted(text(keys))}"
        )
        add(select.keywords["GROUP BY"], "group", f"two rows {same}", "count(*)", "HAVING")
    elif first := next((site for site in sites if site.is_aggregate), None):
        add(
            first.near(-1),
            "group",
            f"two rows for {quoted(text([first.near(-1), first.piece]))}",
            "count(*)",
            "HAVING",
        )
    seen = set()
    for site in sites:
        if (window := window_of(site)) is not None and (keys_sql := text(partition_of(window))) not in seen:
            seen.add(keys_sql)
            same = f"with the same {quoted(keys_sql)}" if keys_sql else "in this window"
            count = f"count(*) over ({'partition by ' * bool(keys_sql)}{keys_sql})"
            add(site.piece, "partition", f"two rows {same}", count, "QUALIFY")


def _join(branches: Branches, select: Select, source: Source) -> None:
    kinds, text = set(words_of(source.joining)), select.query.text
    is_filtered = len(source.table) < len(source.run) and not (source.on and is_constant(source.on))
    if not kinds or kinds & {"CROSS", "POSITIONAL"} or not (is_filtered or kinds & {"NATURAL", "LEFT"}):
        return
    before = text([piece for piece in select.clauses["FROM"] if piece.end <= source.joining[0].start])
    manner, other = " ".join(kinds & {"NATURAL", "ASOF"}), words.joined_to(select, source)

    def count(side: str) -> str:
        return f"(select count(*) from {before} {manner} {side} join {text(source.run)})"

    at = source.joining[0]
    tests = {branches.add(at, "matches", words.matched(other, source)): f"{count('inner')} > 0"}
    if "RIGHT" not in kinds:
        tests[branches.add(at, "left", words.unmatched(other, source))] = (
            f"{count('left')} > {count('inner')}"
        )
    if kinds & {"RIGHT", "FULL"}:
        tests[branches.add(at, "right", words.unmatched(source, other))] = (
            f"{count('right')} > {count('inner')}"
        )
    for number, test in tests.items():
        branches.probes.append(
            Probe(select, f"case when {test} then {number} else 0 end", (number,), "", source="")
        )


def _union_arms(branches: Branches, query: Query) -> None:
    for at, arm in enumerate(query.arms):
        if any(operator[0].word == "UNION" for operator in query.operators[max(at - 1, 0) : at + 1]):
            select = next((each for each in query.selects if holds(each.run, arm[0])), None)
            if select and not select.sources:
                continue  # it always gives its row
            what = " ".join(words.row_of(select.sources[0])) if select else "a row"
            body = select.body if select else arm[0].inner if arm[0].word == "(" else arm
            number = branches.add(body[0], "union", f"{what} that this arm of the union gives")
            source = f"({query.text(body)}) as assay_arm"
            branches.probes.append(Probe(select or query, str(number), (number,), "", source=source))
