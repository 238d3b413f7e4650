"""Changes rendered SQL, keeping its map to the source."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from assay.render.interface import Rendered, Span
from assay.sql.dialect import Syntax
from assay.sql.rewrites.edits import Edit, edited


def spliced(rendered: Rendered, edits: Iterable[Edit]) -> Rendered:
    edits, spans = sorted(edits, reverse=True), list(rendered.spans)
    for start, end, text in edits:
        shift = len(text) - (end - start)
        touched = [span for span in spans if span.start <= start or span.start < end][-1:]
        if touched and touched[0].start <= start and touched[0].source_offset is None:
            # What one tag wrote stays in one piece, since its branches are numbered within that.
            spans = [replace(span, start=span.start + shift * (span.start > start)) for span in spans]
            continue
        inside = [span for span in spans if span.start <= end][-1:]
        resumed = [
            Span(
                end + shift,
                rendered.position(end).line or span.line,
                None if span.source_offset is None else span.source_offset + end - span.start,
            )
            for span in inside
        ]
        own = [Span(start, line, None)] if (line := rendered.position(start).line) else []
        later = [replace(span, start=span.start + shift) for span in spans if span.start > end]
        spans = [*(span for span in spans if span.start < start), *own, *resumed, *later]
    return replace(rendered, sql=edited(rendered.sql, edits), spans=tuple(spans), running=None)


def wrapped(rendered: Rendered, before: str, after: str) -> Rendered:
    end = len(rendered.sql)
    return spliced(rendered, [(0, 0, before), (end, end, f"\n{after}")])


def with_some_column(rendered: Rendered, syntax: Syntax) -> Rendered:
    """A data test only counts rows, so its `select from` may as well select a constant."""
    from assay.sql.syntax.parsing import tokenize

    words = [(rendered.sql[t.start : t.end + 1].lower(), t.start) for t in tokenize(rendered.sql, syntax)]
    empty = [at for (one, _), (other, at) in pairwise(words) if (one, other) == ("select", "from")]
    return spliced(rendered, [(at, at, "1 ") for at in empty]) if empty else rendered
