"""Proves, without running a query, that some keys tell its rows apart. Where it cannot, it says no."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from assay.sql.order import parts
from assay.sql.outline.clauses import Query, Select
from assay.sql.outline.elements import Phrase, after, conjuncts, names_in, spelling, split, until, words_of

# Whether the rows of the table with this name all differ in those of these columns that it has.
IsKey: TypeAlias = Callable[[Sequence[str], Collection[str]], bool]
_Column: TypeAlias = tuple[str, str]
_PLAIN_JOINS = frozenset({"JOIN", "INNER", "LEFT", "OUTER", "CROSS"})
_IS_ONE = " = 1"  # after a name among the keys: only the rows in which that column is 1 count


@dataclass(frozen=True)
class _Source:
    alias: str
    query: Query | None
    path: Sequence[str]
    using: Collection[str]


@dataclass(frozen=True)
class _Reading:
    """What a proof needs of a select. A model's tests all share it."""

    sources: Sequence[_Source] | None  # None if they are joined in a way that is not followed
    equal: Sequence[tuple[_Column, _Column]]  # who knows the first knows the second
    groups: Sequence[str] | None
    named: dict[str, Phrase]
    star: str | None  # the source whose columns come first


def tells_rows_apart(keys: Sequence[Phrase], select: Select, is_key: IsKey) -> bool:
    """The rows of its FROM."""
    return _decides(set(filter(None, map(parts.column_in, keys))), select, is_key)


def tells_results_apart(keys: Sequence[Phrase], select: Select, is_key: IsKey) -> bool:
    """Its groups, if it has any."""
    groups = _reading(select).groups
    if groups is not None and {spelling(select.query.text(key)) for key in keys}.issuperset(groups):
        return not parts.has_grouping_sets(select)
    return groups is None and tells_rows_apart(keys, select, is_key)


def is_unique_on(names: Collection[str], query: Query, is_key: IsKey) -> bool:
    if len(query.arms) != 1 or not query.selects or query.is_recursive:
        return False
    if (reading := _reading(select := query.selects[0])).sources is None:
        return False
    keys = [reading.named[name] for name in names if name in reading.named]
    if _keeps_one_row_for(names, select):
        return True
    if reading.groups is not None or reading.star is None:
        return tells_results_apart(keys, select, is_key)
    starred = {(reading.star, name) for name in names if name not in reading.named}
    return _decides(starred.union(filter(None, map(parts.column_in, keys))), select, is_key)


def _keeps_one_row_for(names: Collection[str], select: Select) -> bool:
    """By DISTINCT, by an aggregate with no groups, or by keeping the first of each partition."""
    items, text = parts.items_of(select), select.query.text
    named = [item for item in items if item.name and item.name.name in names]
    if len(select.distinct) == 1 and len(named) == len(items):
        return True
    is_one_group = "GROUP BY" not in select.clauses and not select.query.outer  # or it may be the outer one's
    if is_one_group and any(parts.has_aggregate(item.value, select) for item in items):
        return True
    known = {text(item.value) for item in named}
    renamed = {i.name.name for i in items if i.name and (parts.column_in(i.value) or "??")[1] != i.name.name}
    if len(select.sources) == 1 and any(item.value[-1].word == "*" for item in items):
        known.update(f"{table}{name}" for name in names for table in ("", f"{select.sources[0].alias}."))
    numbered = {item.name.name: item.value for item in items if item.name}
    firsts = [numbered.get(name.removesuffix(_IS_ONE), ()) for name in names if name.endswith(_IS_ONE)]
    for value in _equal_to_one(select.clauses.get("QUALIFY", ()), text):
        firsts.append(numbered.get(value[0].name, ()) if len(value) == 1 else value)
    partitions = [
        until(after(value[-1].inner, "PARTITION BY"), ("ORDER BY",))
        for value in firsts
        if words_of(value) == ["ROW_NUMBER", "(", "OVER", "("]
        and words_of(value[-1].inner[:1]) in (["PARTITION BY"], ["ORDER BY"])
    ]
    partitions += [select.distinct[-1].inner] if len(select.distinct) > 1 else []
    return any(
        all(
            text(key) in known and not key[0].literal and renamed.isdisjoint(names_in(key))
            for key in split(each, (",",))
        )
        for each in partitions
    )


def _equal_to_one(condition: Phrase, text: Callable[[Phrase], str]) -> list[Phrase]:
    return [each[:-2] for each in conjuncts(condition) if len(each) > 2 and spelling(text(each[-2:])) == "=1"]


def _decides(known: set[_Column], select: Select, is_key: IsKey) -> bool:
    """A source's row, once known, gives the values that it is joined on, and so may give the next one's."""
    if (sources := (reading := _reading(select)).sources) is None:
        return False
    decided: set[str] = set()
    ones = map(parts.column_in, _equal_to_one(select.clauses.get("WHERE", ()), select.query.text))
    known |= {(table, name + _IS_ONE) for table, name in filter(None, ones)}
    while len(decided) < len(sources):
        known |= {then for given, then in reading.equal if given in known or given[0] in decided}
        count = len(decided)
        for place, source in enumerate(sources):
            if source.alias not in decided:
                names = {name for table, name in known if table in ("", source.alias)}
                if all(earlier.alias in decided for earlier in sources[:place]):
                    names.update(source.using)
                if is_unique_on(names, source.query, is_key) if source.query else is_key(source.path, names):
                    decided.add(source.alias)
        if len(decided) == count:
            return False
    return True


@lru_cache(maxsize=1024)
def _reading(select: Select) -> _Reading:
    sources: list[_Source] = []
    equal = []
    is_followed = not parts.multiplies_rows(select)
    for each in select.sources:
        query = parts.query_read(each, select)
        path = [] if query or parts.cte_read(each, select) else parts.table_path(each)
        alias = each.alias.rpartition(".")[2] or f"#{len(sources)}"
        is_followed &= bool(query or path) and _PLAIN_JOINS.issuperset(words_of(each.joining))
        sources.append(_Source(alias, query, path, names_in(after(each.phrase, "USING"))))
        for sides in (split(condition, ("=",)) for condition in conjuncts(each.on)):
            if len(sides) == 2 and (a := parts.column_in(sides[0])) and (b := parts.column_in(sides[1])):
                is_inner = "LEFT" not in words_of(each.joining)
                equal += [p for p in ((a, b), (b, a)) if p[1][0] == alias or (is_inner and p[1][0])]
    named: dict[str, Phrase] = {}
    star, is_after_star = None, False
    for item in parts.items_of(select):
        if item.is_star and not is_after_star and sources and item.value[-1].word == "*":
            star = item.value[0].name or sources[0].alias
        elif item.name:  # after a star, which may have the same name, it is not sure what the name means
            named.setdefault(item.name.name, () if is_after_star else item.value)
        is_after_star |= item.is_star
    groups = [spelling(select.query.text(value)) for value in parts.group_values(select)]
    is_followed &= len({source.alias for source in sources}) == len(sources)
    is_grouped = "GROUP BY" in select.clauses
    return _Reading(sources if is_followed else None, equal, groups if is_grouped else None, named, star)
