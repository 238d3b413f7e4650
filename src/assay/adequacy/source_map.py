"""From places in rendered SQL back to the model's own file."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise, product

from assay.render.interface import Rendered, Span
from assay.templating.tokens import jinja_tags

_STATEMENT_OR_BREAK = re.compile(r"{[%#]|\n")


class SourceMap:
    def __init__(self, rendered: Rendered, source: str) -> None:
        self._rendered, self._source = rendered, source
        self._spans = [*rendered.spans, Span(len(rendered.sql), 0, None)]
        self._starts = [span.start for span in rendered.spans]

    def line(self, offset: int) -> int:
        return self._rendered.position(offset).line or 1

    def own_offset(self, offset: int) -> int | None:
        """Where the file has this very character."""
        span = self._spans[self._index(offset)]
        return None if span.source_offset is None else span.source_offset + offset - span.start

    def origin(self, offset: int) -> tuple[int | None, int]:
        """Where it, or the call that wrote it, is in the file and here. A loop's copies share the first."""
        if (own := self.own_offset(offset)) is not None:
            return own, offset
        index = self._index(offset)
        tag = self._tag(index) or self._tag_before_text(index)
        return tag[0] if tag else None, self._spans[index].start

    def own_range(self, start: int, end: int) -> tuple[int, int] | None:
        """The part of one line that wrote exactly this text, if there is one."""
        first, last = self._index(start), self._index(max(start, end - 1))
        begin, finish = self.own_offset(start), self.own_offset(max(start, end - 1))
        sql = self._rendered.sql
        if begin is None and (tag := self._tag(first)) and not sql[self._starts[first] : start].strip():
            begin = tag[0]
        if finish is not None:
            finish += 1
        elif (tag := self._tag(last)) and not sql[end : self._spans[last + 1].start].strip():
            finish = tag[1]
        if begin is None or start == end:
            return None if begin is None else (begin, begin)
        own = [span.source_offset for span in self._spans[first : last + 1] if span.source_offset is not None]
        is_one_copy = all(a < b for a, b in pairwise(own))
        if finish is None or finish < begin or not is_one_copy:
            return None
        return None if _STATEMENT_OR_BREAK.search(self._source, begin, finish) else (begin, finish)

    def own_stretches(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The file's own text between two places here."""
        for index in range(self._index(start), self._index(end) + 1):
            span, stop = self._spans[index], self._spans[index + 1].start
            if span.source_offset is not None:
                shift = span.source_offset - span.start
                yield max(start, span.start) + shift, min(end, stop) + shift

    def offsets_of(self, own: int | None, line: int) -> list[int]:
        """Where a character of the file is, in each copy. With none, where the line's tags wrote."""
        if own is None:
            return [s.start for s in self._rendered.spans if s.source_offset is None and s.line == line]
        return [
            span.start + own - span.source_offset
            for span, following in pairwise(self._spans)
            if span.source_offset is not None and 0 <= own - span.source_offset < following.start - span.start
        ]

    def _index(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def _replaced(self, index: int) -> tuple[int, int] | None:
        """The file's own text that a span stands in for, as a test's `now` does for `current_date`."""
        before, following = self._spans[index - 1], self._spans[index + 1]
        if before.source_offset is None or following.source_offset is None:
            return None
        start, end = before.source_offset + self._starts[index] - before.start, following.source_offset
        return (start, end) if start < end and "{" not in self._source[start:end] else None

    def _tag_before_text(self, index: int) -> tuple[int, int] | None:
        """The only `{{ ... }}` of a span's line, or the one that the file's own text follows."""
        line, resumed = self._spans[index].line, self._spans[index + 1].source_offset
        tags = self._tags_by_line.get(line, [])
        if len(tags) == 1:
            return tags[0]
        touching = (tag for tag in tags if resumed and tag[1] <= resumed)
        return next((tag for tag in touching if not self._source[tag[1] : resumed].strip()), None)

    @cached_property
    def _tags_by_line(self) -> dict[int, list[tuple[int, int]]]:
        tags: dict[int, list[tuple[int, int]]] = {}
        for tag in jinja_tags(self._source, up_to="{{"):
            if tag.kind == "variable":
                tags.setdefault(self._source.count("\n", 0, tag.start) + 1, []).append((tag.start, tag.end))
        return tags

    def _tag(self, index: int) -> tuple[int, int] | None:
        """The `{{ ... }}` that wrote a span. It follows the text before it, or else starts its line."""
        if replaced := self._replaced(index):
            return replaced
        line, before = self._spans[index].line, self._spans[index - 1]
        starts = [sum(len(each) + 1 for each in self._source.split("\n")[: line - 1])]
        if index and before.source_offset is not None:
            starts.insert(0, before.source_offset + self._starts[index] - before.start)
        for start, (begin, end) in product(starts, self._tags_by_line.get(line, ())):
            is_only_one = (
                start == starts[0] != starts[-1] or "{{" not in self._source[end:].partition("\n")[0]
            )
            if start <= begin and not self._source[start:begin].strip() and is_only_one:
                return begin, end
        return None
