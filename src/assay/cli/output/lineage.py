"""Column lineage as a tree, as JSON and as a Mermaid chart."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace

from assay.cli.output.terminal import printable, style
from assay.lineage.graph import Walk
from assay.lineage.links import OTHERS, ROWS, ColumnId, Kind, Link
from assay.lineage.view import View, links_in

_WORDS = {
    Kind.UNCHANGED: "unchanged",
    Kind.COMPUTED: "computed",
    Kind.FILTER: "filters",
    Kind.JOIN: "joins",
    Kind.GROUP: "groups",
    Kind.UNKNOWN: "not followed",
}
_MOST_NAMES = 12
_WIDTH = 110


def as_text(view: View) -> str:
    sections: list[tuple[str, Iterable[str]]] = []
    if view.upstream:
        sections += [("Upstream", _Tree(view, view.upstream, True).lines())]
        sections += [("Columns that decide the rows of those models", _deciding(view, view.upstream))]
    if view.downstream:
        sections += [("Downstream", _Tree(view, view.downstream, False).lines())]
    if reach := view.reach:
        named = {
            "Rows of": reach.rows,
            "Data tests": reach.data_tests,
            "Unit tests": reach.unit_tests,
            "Exposures": reach.exposures,
        }
        lines = (line for head, names in named.items() if names for line in _listed(head, names, _MOST_NAMES))
        sections += [("Reaches", lines)]
    sections += [("Not followed", _gaps(view))]
    blocks = ((title, [f"  {line}" for line in lines]) for title, lines in sections)
    return "\n\n".join("\n".join([style(title, bold=True), *lines]) for title, lines in blocks if lines)


class _Tree:
    """A column is opened once, so a graph of diamonds gives a line for each link, and no more."""

    def __init__(self, view: View, walk: Walk, is_upstream: bool) -> None:
        self._view, self._walk, self._is_upstream = view, walk, is_upstream
        self._opened, self._cut = set(view.starts), set(walk.cut)
        self._lost = {gap.column for gap in walk.gaps}

    def lines(self) -> Iterator[str]:
        ends = [start for start in self._view.starts if not self._branches(start)]
        for start in self._view.starts:
            if start not in ends:
                yield style(self._name(start), fg="cyan")
                yield from self._under(start)
        if ends:
            head = "Not made from any column" if self._is_upstream else "Not read by any model"
            for title, is_lost in ((head, False), ("Not followed", True)):
                if names := [end.name for end in ends if (end in self._lost) == is_lost]:
                    is_root = self._is_upstream and self._view.node.resource_type in ("source", "seed")
                    yield from _listed("Starts here" if is_root else title, names)

    def _branches(self, column: ColumnId) -> list[tuple[ColumnId, list[Link]]]:
        by_end: dict[ColumnId, list[Link]] = {}
        for link in self._walk.links.get(column, ()):
            by_end.setdefault(link.source if self._is_upstream else link.target, []).append(link)
        return list(by_end.items())

    def _under(self, start: ColumnId) -> Iterator[str]:
        waiting = [("", self._branches(start))]  # no recursion, as a chain of models can be thousands long
        while waiting:
            indent, branches = waiting[-1]
            if not branches:
                waiting.pop()
                continue
            column, links = branches.pop(0)
            notes, further = [_described(links)], self._branches(column)
            if further and column in self._opened:
                notes, further = [*notes, "shown elsewhere"], []
            notes += ["not followed in full"] * (self._is_upstream and column in self._lost)
            notes += ["goes on past --depth"] * (column in self._cut)
            self._opened.add(column)
            note = style(printable("; ".join(notes)), dim=True)
            yield f"{indent}{'├─' if branches else '└─'} {self._name(column)}  {note}"
            waiting.append((indent + ("│  " if branches else "   "), further))

    def _name(self, column: ColumnId) -> str:
        return printable(_name(self._view, column))


def _name(view: View, column: ColumnId) -> str:
    label = view.graph.label(column)
    return {ROWS: f"rows of {label}", OTHERS: f"{label} (undeclared columns)"}.get(column.name, label)


def _described(links: Sequence[Link]) -> str:
    words = list(dict.fromkeys(_WORDS[link.kind] for link in links))
    words += [f"field {field}" for field in dict.fromkeys(link.field for link in links) if field]
    runs = {link.run for link in links}
    words += [f"{run} run only" for run in runs if run and len(runs) == 1]
    words += ["possibly"] * all(not link.is_certain and link.kind is not Kind.UNKNOWN for link in links)
    return ", ".join(words)


def _deciding(view: View, walk: Walk) -> Iterator[str]:
    for rows, links in walk.links.items():
        if rows.name == ROWS and links:
            yield style(printable(view.graph.label(rows)), fg="cyan")
            groups: dict[tuple[str, str], list[str]] = {}
            for link in links:
                parent = view.graph.label(ColumnId(link.source.node, ROWS))
                name = link.source.name + f".{link.field}" * bool(link.field)
                groups.setdefault((_described([replace(link, field="")]), parent), []).append(name)
            for (words, parent), names in sorted(groups.items()):
                yield from (f"  {line}" for line in _listed(f"{parent} ({words})", names, _MOST_NAMES))


def _gaps(view: View) -> Iterator[str]:
    nodes = dict.fromkeys(
        (view.graph.label(ColumnId(gap.column.node, ROWS)), gap.reason) for gap in view.gaps
    )
    return (printable(f"{node}: {reason}") for node, reason in nodes)


def _listed(head: str, names: Sequence[str], most: int | None = None) -> list[str]:
    shown = names[:most]
    more = f", and {len(names) - len(shown):,} more (--format json lists all)" * (len(shown) < len(names))
    text = printable(f"{head}: {', '.join(shown)}{more}")
    return textwrap.wrap(text, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def as_json(view: View) -> str:
    def end(column: ColumnId) -> dict[str, str | None]:
        model = view.graph.label(ColumnId(column.node, ROWS))
        return {"model": model, "unique_id": column.node, "column": column.name or None}

    def links(walk: Walk | None) -> list[dict[str, object]] | None:
        if walk is None:
            return None
        return [
            {
                "from": end(link.source),
                "to": end(link.target),
                "kind": link.kind.value,
                "field": link.field or None,
                "is_certain": link.is_certain,
                "run": link.run or None,
            }
            for link in links_in(walk)
        ]

    reaches = view.reach and {key: names for key, names in asdict(view.reach).items() if key != "unfollowed"}
    return json.dumps(
        end(ColumnId(view.node.unique_id, view.column or ROWS))
        | {
            "columns": [start.name for start in view.starts],
            "upstream": links(view.upstream),
            "downstream": links(view.downstream),
            "reaches": reaches,
            "past_depth": [end(column) for walk in view.walks for column in walk.cut],
            "not_followed": [{**end(gap.column), "reason": gap.reason} for gap in view.gaps],
        }
    )


def as_mermaid(view: View) -> str:
    edges: dict[tuple[ColumnId, ColumnId], list[Link]] = {}
    for link in dict.fromkeys(link for walk in view.walks for link in links_in(walk)):
        edges.setdefault((link.source, link.target), []).append(link)
    notes = [(gap.column, f"Not followed. {gap.reason}") for gap in view.gaps]
    notes += [(column, "Goes on past --depth") for walk in view.walks for column in walk.cut]
    columns = dict.fromkeys([*view.starts, *(end for edge in edges for end in edge), *(c for c, _ in notes)])
    ids = {column: f"c{number}" for number, column in enumerate(columns)}
    by_node: dict[str, list[str]] = {}
    for column, id_ in ids.items():
        by_node.setdefault(column.node, []).append(f"    {id_}[{_quoted(column.name or '(rows)')}]")
    lines = ["flowchart LR"]
    for number, (key, boxes) in enumerate(by_node.items()):
        lines += [f"  subgraph m{number}[{_quoted(view.graph.label(ColumnId(key, ROWS)))}]", *boxes, "  end"]
    for (source, target), links in edges.items():
        arrow = "-.->" if target.name == ROWS else "-->"
        lines.append(f"  {ids[source]} {arrow}|{_quoted(_described(links))}| {ids[target]}")
    lines += [
        f"  {ids[column]} -.- n{number}>{_quoted(note)}]" for number, (column, note) in enumerate(notes)
    ]
    return "\n".join(lines)


def _quoted(text: str) -> str:
    """Mermaid reads HTML, Markdown and its own marks inside quotes too."""
    return '"' + re.sub(r"[^\w .,-]|(?<![^\W_])_", lambda found: f"#{ord(found[0])};", text) + '"'
