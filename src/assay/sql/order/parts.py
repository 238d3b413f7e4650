"""The parts of a select that decide which rows it has, and in what order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from assay.sql.outline.calls import calls_in
from assay.sql.outline.clauses import Cte, Query, Select, Source, is_query
from assay.sql.outline.elements import Element, Phrase, names_in, split, words_of
from assay.sql.syntax.calls import MAY_MAKE_ROWS, names_an_aggregate

_MAKE_ROWS = (*MAY_MAKE_ROWS, "explode", "posexplode", "inline")
_END_NO_EXPRESSION = frozenset({".", "::", ":", "OVER", "IS", "NOT", "AND", "OR", "LIKE", "ILIKE", "ZONE"})


@dataclass(frozen=True)
class Item:
    value: Phrase
    name: Element | None

    @property
    def is_star(self) -> bool:
        words = words_of(self.value)
        return words[0] in ("*", "COLUMNS") or (".", "*") in pairwise(words)


def items_of(select: Select) -> list[Item]:
    items = list(select.items)
    if top_of(select):
        items[0] = items[0][2:]
    return [_item(phrase) for phrase in items or [[Element("*", 0, 0)]]]


def star_changes(item: Item) -> list[Item]:
    """The columns that a star's REPLACE and RENAME make."""
    pairs = pairwise(item.value) if item.is_star else ()
    lists = (bracket.inner for word, bracket in pairs if word.word in ("REPLACE", "RENAME") and bracket.inner)
    return [_item(each) for listed in lists for each in split(listed, (",",))]


def top_of(select: Select) -> Phrase:
    first = select.items[0] if select.items else ()
    return first[:2] if len(first) > 2 and first[0].word == "TOP" and first[1].literal else ()


def _item(phrase: Phrase) -> Item:
    if len(phrase) > 2 and phrase[-2].word == "AS":
        return Item(phrase[:-2], phrase[-1])
    if column_in(phrase):
        return Item(phrase, phrase[-1])
    if len(phrase) > 1 and phrase[-1].name and (last := phrase[-2]).word not in _END_NO_EXPRESSION:
        is_interval = "INTERVAL" in words_of(phrase[-3:])
        if (last.name or last.literal or last.word in ("(", "[", "CASE")) and not is_interval:
            return Item(phrase[:-1], phrase[-1])
    return Item(phrase, None)


def column_in(phrase: Phrase) -> tuple[str, str] | None:
    """Its table, or empty, and its name, if the phrase is a plain column."""
    if len(phrase) == 1 and phrase[0].name:
        return "", phrase[0].name
    if len(phrase) == 3 and phrase[1].word == "." and phrase[0].name and phrase[2].name:
        return phrase[0].name, phrase[2].name
    return None


def sort_values(order: Phrase) -> list[Phrase]:
    """Without their directions."""
    keys = [key[:-2] if len(key) > 2 and key[-2].word == "NULLS" else key for key in split(order, (",",))]
    return [key[:-1] if len(key) > 1 and key[-1].word in ("ASC", "DESC") else key for key in keys]


def item_meant(key: Phrase, select: Select) -> Item | None:
    """The one that a key of ORDER BY or GROUP BY gives by its position or its name."""
    items = items_of(select)
    if len(key) != 1:
        return None
    if (text := select.query.text(key)).isdigit():
        placed = items[: int(text)]
        return placed[-1] if len(placed) == int(text) > 0 and not any(i.is_star for i in placed) else None
    return next((item for item in items if item.name and item.name.name == key[0].name), None)


def group_values(select: Select) -> list[Phrase]:
    """Expressions that tell its groups apart."""
    if words_of(select.clauses.get("GROUP BY", ())) == ["ALL"]:
        plain = (item.value for item in items_of(select) if not item.is_star)
        return [v for v in plain if "over" not in names_in(v) and not has_aggregate(v, select)]
    values = []
    for key in _ungrouped(select.clauses.get("GROUP BY", ())):
        item = item_meant(key, select)
        values.append(item.value if item and key[0].name not in names_in(item.value) else key)
    return values


def has_grouping_sets(select: Select) -> bool:
    words = words_of(select.clauses.get("GROUP BY", ()))
    return not {"ROLLUP", "CUBE", "GROUPING SETS"}.isdisjoint(words)


def _ungrouped(keys: Phrase) -> Iterator[Phrase]:
    for key in split(keys, (",", "WITH", "ROLLUP", "CUBE", "GROUPING SETS")):
        is_list = len(key) == 1 and key[0].word == "(" and not is_query(key[0])
        yield from _ungrouped(key[0].inner) if is_list else [key]


def has_aggregate(phrase: Phrase, select: Select) -> bool:
    """Of the select itself: not in a subquery, nor with OVER."""
    for at, element in enumerate(phrase):
        if element.inner and not is_query(element):
            is_call = element.word == "(" and at and phrase[at - 1].name and phrase[at - 1].word != "OVER"
            is_call = is_call and "OVER" not in words_of(phrase[at + 1 : after_modifiers(phrase, at) + 1])
            if is_call and names_an_aggregate(phrase[at - 1].name, select.query.syntax):
                return True
            if has_aggregate(element.inner, select):
                return True
    return False


def after_modifiers(phrase: Phrase, bracket: int) -> int:
    """The place after a call's bracket and its WITHIN GROUP, FILTER and IGNORE NULLS."""
    at = bracket + 1
    while True:
        words = words_of(phrase[at : at + 3])
        if words in (["WITHIN", "GROUP", "("], ["FROM", "FIRST", "OVER"], ["FROM", "LAST", "OVER"]):
            at += 3 if words[2] == "(" else 2
        elif words[:2] in (["FILTER", "("], ["IGNORE", "NULLS"], ["RESPECT", "NULLS"]):
            at += 2
        else:
            return at


def multiplies_rows(select: Select) -> bool:
    """Whether its select list may give several rows for one."""
    return any(call.path[-1].startswith(_MAKE_ROWS) for call in calls_in(select.clauses.get("SELECT", ())))


def table_path(source: Source) -> list[str]:
    """The parts of its name, if it is a table or a CTE with no more than an alias."""
    table = _without_alias(source.table)
    is_name = all(each.name for each in table[::2]) and all(each.word == "." for each in table[1::2])
    return [part for each in table[::2] for part in each.name.split(".")] if is_name else []


def query_read(source: Source, select: Select) -> Query | None:
    """The subquery or CTE that it is, unless its columns are given other names."""
    if len(table := _without_alias(source.table)) == 1 and table[0] in select.subqueries:
        return select.subqueries[table[0]]
    cte = cte_read(source, select)
    return cte.query if cte and cte.phrase[1].word == "AS" else None


def renamed_read(source: Source, select: Select) -> tuple[Source, list[str]]:
    """The source without a list of column names, as in `t as u(a, b)`, and the names from that or its CTE."""
    table, names = source.table, []
    if len(table) > 2 and table[-1].word == "(" and table[-2].name:
        source, names = replace(source, phrase=table[:-1]), _listed_names(table[-1])
    if (cte := cte_read(source, select)) and cte.phrase[1].word == "(":
        names += _listed_names(cte.phrase[1])[len(names) :]
    return source, names


def _listed_names(bracket: Element) -> list[str]:
    return [each[0].name for each in split(bracket.inner, (",",)) if each]


def cte_read(source: Source, select: Select) -> Cte | None:
    query: Query | None = select.query
    while query and len(path := table_path(source)) == 1:
        for cte in query.ctes:
            if cte.name == path[0] and (query.is_recursive or cte.phrase[-1].end <= source.phrase[0].start):
                return cte
        query = query.parent
    return None


def _without_alias(table: Phrase) -> Phrase:
    if len(table) > 1 and table[-1].name and table[-2].word != ".":
        return table[:-2] if table[-2].word == "AS" else table[:-1]
    return table
