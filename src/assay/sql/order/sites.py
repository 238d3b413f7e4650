"""Finds each place where the order of tied rows may show, and how to add one more sort key there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import lru_cache

from assay.sql.order import parts
from assay.sql.outline.clauses import Query, Select, is_query
from assay.sql.outline.elements import (
    Element,
    Phrase,
    after,
    names_in,
    spelling,
    split,
    until,
    words_of,
)
from assay.sql.rewrites.edits import Edit

KEY = "\0key\0"  # in a site's edits, where the sort key goes
RANDOM = frozenset({"random", "rand"})
COUNTING = frozenset(
    {"row_number", "ntile", "lag", "lead", "conditional_true_event", "conditional_change_event"}
)
PICKING = frozenset({"first_value", "last_value", "nth_value", "first", "last"})
BY_EXTREME = frozenset(
    {"max_by", "min_by", "arg_max", "arg_min", "argmax", "argmin", "arg_max_null", "arg_min_null"}
)
COLLECTING = frozenset(
    {"string_agg", "listagg", "group_concat", "array_agg", "arrayagg", "list", "array_concat_agg"}
    | {"json_agg", "jsonb_agg", "json_object_agg", "jsonb_object_agg", "json_group_array"}
    | {"json_group_object", "collect_list", "array_unique_agg", "map_agg", "map_union", "multimap_agg"}
)
AGGREGATES = COLLECTING | BY_EXTREME | PICKING | {"any_value", "arbitrary", "mode"}
_FRAMES = ("ROWS", "RANGE", "GROUPS")
_RANKS = frozenset({"rank", "dense_rank", "percent_rank", "cume_dist"})
_CUTS = ("LIMIT", "OFFSET", "FETCH")
_WHOLE = " rows between unbounded preceding and unbounded following"


class Rows(Enum):
    """Which of a select's rows a site sorts."""

    FROM = "from"
    RESULTS = "results"  # its groups, if it has any
    OUTPUT = "output"  # those of the whole query, which the edits make a subquery


@dataclass(frozen=True, eq=False)
class Site:
    what: str  # as the message names it
    offset: int
    select: Select
    rows: Rows
    keys: Sequence[Phrase]  # rows that differ in one of these do not tie. There may be others.
    edits: Sequence[Edit]
    values: Sequence[Phrase] | None = None  # all that it shows of a row; None if the whole row moves
    wrapped: Query | None = None

    @property
    def query(self) -> Query:
        return self.wrapped or self.select.query


@dataclass(frozen=True)
class Call:
    name: str
    start: int
    bracket: Element
    within: Phrase  # the order of WITHIN GROUP
    over: Element | None

    @property
    def is_distinct(self) -> bool:
        return words_of(self.bracket.inner[:1]) == ["DISTINCT"]

    @property
    def listed(self) -> Phrase:
        return until(self.bracket.inner, ("ORDER BY", "IGNORE", "RESPECT", "LIMIT", "HAVING"))

    @property
    def arguments(self) -> list[Phrase]:
        return split(self.listed[self.is_distinct :], (",",))

    @property
    def order(self) -> Phrase:
        return until(after(self.bracket.inner, "ORDER BY"), ("IGNORE", "RESPECT", "LIMIT"))


def calls_of(phrase: Phrase) -> Iterator[Call]:
    """Outside its subqueries."""
    for at, element in enumerate(phrase):
        if element.word == "(" and at and phrase[at - 1].name and words_of(phrase[at - 2 : at - 1]) != ["AS"]:
            end = parts.after_modifiers(phrase, at)
            within = next((e.inner[1:] for e in phrase[at + 1 : end] if _is_order(e)), [])
            over = phrase[end + 1] if words_of(phrase[end:-1][:1]) == ["OVER"] else None
            yield Call(phrase[at - 1].name, phrase[at - 1].start, element, within, over)
        if element.inner and not is_query(element):
            yield from calls_of(element.inner)


def _is_order(bracket: Element) -> bool:
    return words_of(bracket.inner[:1]) == ["ORDER BY"]


@lru_cache(maxsize=256)
def sites_in(whole: Query, is_order_compared: bool) -> list[Site]:
    found = [_sorted(whole, "the final `order by`", 0, follows=True)] if is_order_compared else []
    for query in whole.queries():
        found.append(_cut(query))
        for select in query.selects:
            found += (_of_call(call, select) for call in calls_of(select.phrase))
            if len(select.distinct) > 1:
                found.append(_distinct_on(select))
        if _is_listed(query):
            found.append(_sorted(query, "`array()`", query.phrase[0].start))
    # Two constructs may rest on one ORDER BY, which then takes one key.
    return list({tuple(site.edits): site for site in found if site}.values())


def _of_call(call: Call, select: Select) -> Site | None:
    if call.over:
        return _window(call, call.over, select)
    if call.name not in AGGREGATES or call.is_distinct or not call.arguments:
        return None
    if call.name == "mode" and call.within:  # it takes the first in that order
        return None
    groups = [] if parts.has_grouping_sets(select) else parts.group_values(select)
    is_plain = not (call.order or call.within or groups) and call.name not in BY_EXTREME
    if is_plain and (inner := _sorted_source(select)):
        return _sorted(inner, f"`{call.name}`", call.start)
    return _in_call(call, select, Rows.FROM, groups)


def _in_call(call: Call, select: Select, rows: Rows, keys: list[Phrase], first: Phrase = ()) -> Site:
    """DuckDB sorts any aggregate. Where a warehouse does not, its translation takes a last argument."""
    keys = keys + parts.sort_values(call.order or call.within)
    keys += call.arguments[1:2] if call.name in BY_EXTREME else []
    keys += [rank] if (rank := after(call.bracket.inner, "HAVING")[1:]) else []
    end, text = call.listed[-1].end, f", {KEY}"
    if not select.query.syntax.is_checked:
        if order := call.order or call.within:
            end = order[-1].end
        else:
            text = f" order by {select.query.text(first)}{', ' * bool(first)}{KEY}"
    return Site(f"`{call.name}`", call.start, select, rows, keys, [(end, end, text)], call.arguments)


def _window(call: Call, over: Element, select: Select) -> Site | None:
    partition, order, frame = _window_parts(over, select, len(select.clauses.get("WINDOW", ())))
    words, text = words_of(frame), select.query.text
    moves = words[:1] == ["ROWS"] and words.count("UNBOUNDED") < 2 and call.name not in _RANKS
    is_picking = call.name in PICKING
    groups, sorts = split(partition, (",",)), parts.sort_values(order)
    if not (moves or is_picking or call.name in COUNTING):
        is_sensitive = call.name in AGGREGATES and not call.is_distinct and call.arguments
        return _in_call(call, select, Rows.RESULTS, groups + sorts, order) if is_sensitive else None
    if not partition and not order and (inner := _sorted_source(select)):
        return _sorted(inner, f"`{call.name}`", call.start)
    sorts = sorts[: _before_chance(sorts)]
    keys = ", ".join([*map(text, split(order, (",",))[: len(sorts)]), KEY])
    ending = f" {text(frame)}" if frame else _WHOLE * (is_picking and not order)
    edit = (
        over.start,
        over.end,
        f"({'partition by ' * bool(partition)}{text(partition)} order by {keys}{ending})",
    )
    values = call.arguments if is_picking and not moves else None
    return Site(f"`{call.name}`", call.start, select, Rows.RESULTS, groups + sorts, [edit], values)


def _window_parts(over: Element, select: Select, depth: int) -> tuple[Phrase, Phrase, Phrase]:
    written = over.inner if over.word == "(" else [over]
    starts = (at for at in range(len(written) - 1) if written[at].word in _FRAMES)
    end = next((at for at in starts if _starts_bound(written[at + 1])), len(written))
    partition = until(after(written[:end], "PARTITION BY"), ("ORDER BY",))
    own = partition, after(written[:end], "ORDER BY"), written[end:]
    for named in split(select.clauses.get("WINDOW", ()), (",",)):
        if depth and written and named[0].name == written[0].name:
            base = _window_parts(named[-1], select, depth - 1)
            return own[0] or base[0], own[1] or base[1], own[2] or base[2]
    return own


def _starts_bound(element: Element) -> bool:
    return element.word in ("BETWEEN", "UNBOUNDED", "CURRENT", "INTERVAL") or bool(element.literal)


def _before_chance(keys: Sequence[Phrase]) -> int:
    """A random key may put the rows in any order, so it is no key, and those after it never count."""
    return next(
        (at for at, key in enumerate(keys) if any(c.name in RANDOM for c in calls_of(key))), len(keys)
    )


def _cut(query: Query) -> Site | None:
    last = query.arms[-1] if query.arms else ()
    select = query.selects[-1] if query.selects and query.selects[-1].phrase is last else None
    cuts = [e for e in last if e.word in _CUTS and (not select or select.keywords.get(e.word) is e)]
    if not (cuts := cuts or list(parts.top_of(select)[:1] if select else ())):
        return None
    count = query.text(after(last, cuts[0].word)[:1]).lower()
    if (count in ("0", "all", "null") and len(cuts) == 1) or words_of(last[-2:]) == ["WITH", "TIES"]:
        return None
    site = _sorted(query, f"`{cuts[0].word.lower()}`", cuts[0].start)
    return site and replace(site, offset=cuts[0].start)


def _is_listed(query: Query) -> bool:
    """As in `array(select ...)`. Where a subquery only unnests, the elements stay in their order."""
    if not query.outer or query.outer[1].inner is not query.phrase:
        return False
    if not query.sql[: query.outer[1].start].rstrip().lower().endswith("array"):
        return False
    sources = [(source, select) for select in query.selects for source in select.sources]
    reads_table = any(parts.query_read(*each) or len(parts.table_path(each[0])) in (1, 3) for each in sources)
    return reads_table or "ORDER BY" in words_of(query.phrase)


def _sorted_source(select: Select, *, always: bool = False) -> Query | None:
    """The sorted query whose rows this select takes in their order."""
    if not (always or select.query.syntax.planning.keeps_subquery_order) or len(select.sources) != 1:
        return None
    if select.distinct or "GROUP BY" in select.clauses:
        return None
    inner = parts.query_read(select.sources[0], select)
    if not inner or "ORDER BY" in words_of(inner.phrase):
        return inner
    if len(inner.arms) != 1 or not inner.selects or "over" in names_in(inner.phrase):
        return None
    return _sorted_source(inner.selects[0], always=always)


def _distinct_on(select: Select) -> Site | None:
    if len(select.query.arms) == 1:
        site = _sorted(select.query, "`distinct on`", 0)
    else:  # an arm of a union cannot be sorted, so it becomes a subquery
        start, end = select.phrase[0].start, select.body[-1].end
        keys = split(select.distinct[-1].inner, (",",))
        order = ", ".join([*map(select.query.text, keys), KEY])
        edits = [(start, start, "select * from ("), (end, end, f" order by {order}) as assay_rows")]
        site = Site("`distinct on`", 0, select, Rows.RESULTS, _meant(keys, select), edits)
    return site and replace(site, offset=select.distinct[0].start)


def _sorted(query: Query, what: str, offset: int, *, follows: bool = False) -> Site | None:
    """The order of a query's own rows."""
    first = query
    while first.bracketed and first.bracketed[0].phrase is first.arms[0][0].inner:
        first = first.bracketed[0]
    if not first.selects:
        return None
    select, last, text = first.selects[0], query.arms[-1], query.text
    own = query.selects[-1] if query.selects and query.selects[-1].phrase is last else None
    cuts = [at for at, e in enumerate(last) if e.word in _CUTS and (not own or own.keywords.get(e.word) is e)]
    head = last[: min(cuts, default=len(last))]
    body, order = until(head, ("ORDER BY",)), after(head, "ORDER BY")
    is_single = len(query.arms) == 1 and first is query
    if words_of(order[:1]) == ["ALL"]:
        return None
    if not order and len(query.arms) == 1:
        inner = _sorted_source(select, always=follows) if is_single else first
        if (
            inner
            and "ORDER BY" in words_of(inner.phrase)
            and "over" not in names_in(body if is_single else ())
        ):
            return _sorted(inner, what, offset)
    offset = offset or (head[len(body)] if order else last[0]).start
    keys = parts.sort_values(order)
    keys = keys[: _before_chance(keys)]
    written = split(order, (",",))[: len(keys)]
    on = split(select.distinct[-1].inner, (",",)) if is_single and len(select.distinct) > 1 else []
    outputs = [_output(key, select) for key in keys]
    must_wrap = not is_single or (bool(select.distinct) and not on)
    shows_more = parts.multiplies_rows(select) or "over" in names_in(select.clauses.get("SELECT", ()))
    if must_wrap or (shows_more and all(outputs) and not on and not parts.top_of(select)):
        sorts = [
            f"{output or text(key)} {text(whole[len(key) :])}"
            for output, key, whole in zip(outputs, keys, written, strict=True)
        ]
        start, ending = query.arms[0][0].start, f") as assay_rows order by {', '.join([*sorts, KEY])}"
        edits = [(start, start, "select * from ("), (body[-1].end, head[-1].end, ending)]
        names = [_name(key, select) for key in keys]
        return Site(what, offset, select, Rows.OUTPUT, [name for name in names if name], edits, wrapped=query)
    if written and len(written) >= len(on):
        edit = (written[-1][-1].end, head[-1].end, f", {KEY}")
    else:
        edit = (body[-1].end, head[-1].end, f" order by {', '.join([*map(text, written + on), KEY])}")
    return Site(what, offset, select, Rows.RESULTS, _meant(on + keys, select), [edit])


def _meant(keys: Sequence[Phrase], select: Select) -> list[Phrase]:
    return [item.value if (item := parts.item_meant(key, select)) else key for key in keys]


def _selected(key: Phrase, select: Select) -> parts.Item | None:
    def is_alike(value: Phrase) -> bool:
        one, other = parts.column_in(key), parts.column_in(value)
        if one and other and not (one[0] and other[0]):
            return one[1] == other[1]
        return spelling(select.query.text(key)) == spelling(select.query.text(value))

    alike = (item for item in parts.items_of(select) if is_alike(item.value))
    return parts.item_meant(key, select) or next(alike, None)


def _name(key: Phrase, select: Select) -> Phrase:
    """Of the column of the result that a sort key is."""
    if item := _selected(key, select):
        return [item.name] if item.name else ()
    has_star = any(item.value[-1].word == "*" for item in parts.items_of(select))
    is_passed = has_star and (len(select.sources) == 1 or bool(select.distinct))
    return key[-1:] if is_passed and parts.column_in(key) else ()


def _output(key: Phrase, select: Select) -> str:
    """The same, or else its position."""
    if (name := _name(key, select)) or key[0].literal:
        return select.query.text(name or key)
    item, items = _selected(key, select), parts.items_of(select)
    return str(items.index(item) + 1) if item and not any(each.is_star for each in items) else ""
