"""SQL beside a mask of it, in which a pattern cannot match inside a comment or a string."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

FLAGS = re.IGNORECASE | re.DOTALL
_COMMENT = r"(?P<comment>--[^\n]*|/\*.*?\*/)"
_DOLLARS = r"(?<![\w$])(?P<tag>\$(?:[a-z_]\w*)?\$).*?(?P=tag)"
_PLAIN = re.compile(rf"""{_COMMENT}|{_DOLLARS}|'(?:[^']|'')*'|"[^"]*"|`[^`]*`""", FLAGS)
_ESCAPING = re.compile(
    r"(?P<comment>(?:--|//|#)[^\n]*|/\*.*?\*/)|\$\$.*?\$\$|'''(?!').*?'''|\"\"\".*?\"\"\""
    r"""|'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.)*"|`[^`]*`""",
    FLAGS,
)
QUOTED = "'"  # in a mask, each character of a string or a quoted name


@dataclass(frozen=True, slots=True)
class Text:
    sql: str  # with spaces for its comments
    mask: str

    def __getitem__(self, part: slice) -> Text:
        return Text(self.sql[part], self.mask[part])

    def __bool__(self) -> bool:
        return bool(self.sql)

    def stripped(self) -> Text:
        return self[len(self.mask) - len(self.mask.lstrip()) : len(self.mask.rstrip())]

    def match(self, pattern: str) -> list[Text] | None:
        """Its groups, if the whole matches. One that took no part is empty."""
        if not (found := re.fullmatch(pattern, self.mask, FLAGS)):
            return None
        return [self[slice(*found.span(n + 1))].stripped() for n in range(len(found.groups()))]

    def fits(self, pattern: str) -> bool:
        return self.match(pattern) is not None

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.mask, FLAGS))

    def split(self, separator: str, brackets: str = "()[]") -> Iterator[Text]:
        """Its parts that are not empty. A separator between brackets does not count."""
        depth = start = 0
        for place, character in enumerate(self.mask + separator):
            if character in brackets:
                depth += -1 if brackets.index(character) % 2 else 1
            elif character == separator and (depth <= 0 or place == len(self.mask)):
                if part := self[start:place].stripped():
                    yield part
                start = place + 1

    def bracketed(self) -> tuple[Text, Text]:
        """What is in the brackets with which it starts, and what follows them."""
        depth = 0
        for place, character in enumerate(self.mask):
            depth += (character == "(") - (character == ")")
            if not depth:
                return self[1:place].stripped(), self[place + 1 :].stripped()
        return self[:0], self[:0]

    def replaced(self, pattern: str, new: Callable[[str], str | None]) -> str:
        """`new` gives None to keep a match."""
        sql = self.sql
        for found in reversed(list(re.finditer(pattern, self.mask, FLAGS))):
            if (text := new(self.sql[slice(*found.span())])) is not None:
                sql = sql[: found.start()] + text + sql[found.end() :]
        return sql

    @property
    def is_quoted(self) -> bool:
        return bool(self) and not self.mask.strip(QUOTED)

    @property
    def unquoted(self) -> str:
        if not self.is_quoted:
            return self.sql
        if tag := re.match(r"\$\w*\$", self.sql):
            return self.sql[tag.end() : -tag.end()]
        return self.sql[1:-1].replace("''", "'")


def text_of(sql: str, escapes_with_backslash: bool) -> Text:
    pattern = _ESCAPING if escapes_with_backslash else _PLAIN
    bare = pattern.sub(lambda part: " " * len(part[0]) if part["comment"] else part[0], sql)
    return Text(bare, pattern.sub(lambda part: QUOTED * len(part[0]), bare))
