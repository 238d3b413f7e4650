"""YAML as a tree that keeps each value's place, and each scalar as it was typed."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from assay.core.errors import AssayError, Position
from assay.core.suggest import did_you_mean

MOST_DEPTH = 100
MOST_VALUES_FROM_ALIASES = 5_000_000
_TOO_DEEP = f"The YAML nests deeper than the limit of {MOST_DEPTH} levels. Flatten it."
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_RESOLVER = yaml.resolver.Resolver()


@dataclass(slots=True, eq=False)
class Item:
    path: str
    line: int
    start: int  # offsets in the file's text
    end: int
    # What a list or a mapping holds, as it is written: with aliases and merges, and keys and values in turn.
    children: tuple[Item, ...] = field(default=(), kw_only=True)
    is_flow: bool = field(default=False, kw_only=True)  # written in brackets

    @property
    def is_block(self) -> bool:
        return bool(self.children) and not self.is_flow

    @property
    def resolved(self) -> Item:
        return self

    def walk(self) -> Iterator[Item]:
        """Itself and all that is written in it, in the order of the text."""
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def position(self) -> Position:
        return Position(self.path, self.line)

    @property
    def is_null(self) -> bool:
        return False

    def value(self) -> Any:
        """The Python value that dbt would see."""
        raise NotImplementedError

    def error(self, message: str) -> AssayError:
        return AssayError(message, self.position)

    def as_text(self, what: str) -> str:
        if not isinstance(self, Scalar) or self.is_null:
            raise self.error(f"{what} must be text.")
        return self.text

    def as_list(self, what: str) -> list[Item]:
        if not isinstance(self, Sequence) and not self.is_null:
            raise self.error(f"{what} must be a list. Start each entry with '- '.")
        return self.items if isinstance(self, Sequence) else []

    def as_mapping(self, what: str, keys: Collection[str] | None = None) -> Mapping:
        """A mapping with no key given twice and, if `keys` is given, no other key."""
        if self.is_null:
            return Mapping(self.path, self.line, self.start, self.end)
        if not isinstance(self, Mapping):
            raise self.error(f"{what} must be a mapping, written as 'key: value'.")
        for key in self.repeated:
            raise key.error(f"'{key.text}' is given twice. Keep one.")
        for name, key in self.keys.items():
            if keys is not None and name not in keys:
                raise key.error(f"{what} has no key '{name}'.{did_you_mean(name, keys)}")
        return self


@dataclass(slots=True, eq=False)
class Scalar(Item):
    text: str
    style: str  # "" if plain, else one of ' " | >
    tag: str | None = None

    @property
    def is_plain(self) -> bool:
        return not self.style and self.tag is None

    @property
    def is_null(self) -> bool:
        return self.text in _NULLS and self.is_plain

    @property
    def text_position(self) -> Position:
        """Where the text starts: a block's text starts below its | or >."""
        return Position(self.path, self.line + (self.style in ("|", ">")))

    def value(self) -> Any:
        tag = self.tag or _RESOLVER.resolve(yaml.ScalarNode, self.text, (not self.style, False))  # type: ignore[no-untyped-call]
        try:
            return yaml.constructor.SafeConstructor().construct_object(yaml.ScalarNode(tag, self.text))
        except (ValueError, KeyError, AttributeError, yaml.YAMLError):
            raise self.error(f"YAML cannot read '{self.text}'. If it is text, put it in quotes.") from None


@dataclass(slots=True, eq=False)
class Alias(Item):
    """Found only among `children`. Elsewhere, its target stands in its place."""

    target: Item

    @property
    def resolved(self) -> Item:
        return self.target


@dataclass(slots=True, eq=False)
class Sequence(Item):
    items: list[Item] = field(default_factory=list)

    def value(self) -> list[Any]:
        return [item.value() for item in self.items]


@dataclass(slots=True, eq=False)
class Mapping(Item):
    entries: dict[str, Item] = field(default_factory=dict)
    keys: dict[str, Scalar] = field(default_factory=dict)
    repeated: tuple[Scalar, ...] = ()  # keys that came again; as in dbt, the last value stands

    def value(self) -> dict[Any, Any]:
        return {self.keys[name].value(): item.value() for name, item in self.entries.items()}

    def get(self, key: str) -> Item | None:
        """None also for a key that is set to null."""
        item = self.entries.get(key)
        return None if item is None or item.is_null else item

    def require(self, key: str, what: str) -> Item:
        if (item := self.get(key)) is None:
            raise self.error(f"{what} needs '{key}'.")
        return item


def parse_yaml(text: str, path: str) -> Item:
    """The file's one document. An empty file is a null."""
    end = len(text.rstrip())
    text = text[:end] + text[end:].replace("\t", " ")  # dbt strips a file, and so takes a tab at its end
    try:
        events = yaml.parse(text, Loader=yaml.CSafeLoader)
        builder = _Builder(path, events)
        starts = (event for event in events if isinstance(event, yaml.DocumentStartEvent))
        documents = [builder.build(next(events)).resolved for _ in starts]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise AssayError(_syntax_message(error, text, line), Position(path, line)) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise AssayError("YAML allows no control character. Remove it.", Position(path, line)) from None
    filled = [document for document in documents if not document.is_null]
    if len(filled) > 1:
        raise filled[1].error("A second YAML document starts here. Remove the '---' above it.")
    return filled[0] if filled else Scalar(path, 1, 0, 0, "", "")


def _syntax_message(error: yaml.MarkedYAMLError, text: str, line: int | None) -> str:
    source = "".join(text.split("\n")[line - 1 : line]) if line else ""
    indent = source[: len(source) - len(source.lstrip())]
    remedy = (
        "Indent with spaces only." if indent.strip(" ") else "Check the indentation, quotes and brackets."
    )
    if line and "\xa0" in "".join(text.split("\n")[max(line - 2, 0) : line]):
        remedy = "Replace the no-break space here or on the line above with a plain one."
    since = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
    return f"This is not valid YAML: {error.problem}{since}. {remedy}"


class _Builder:
    """PyYAML's own composer has no limits: deep nesting crashes it, and aliases can multiply without end."""

    def __init__(self, path: str, events: Iterator[Any]) -> None:
        self.path = path
        self.events = events
        self.anchors: dict[str, tuple[Item, int, int]] = {}  # each with its count of values and of levels
        self.values = 0
        self.values_from_aliases = 0

    def build(self, event: Any, depth: int = 0) -> Item:
        kind, mark, values_before = type(event), event.start_mark, self.values
        self.values += 1
        item: Item
        if kind is yaml.ScalarEvent:
            end = event.end_mark.index
            item = Scalar(self.path, mark.line + 1, mark.index, end, event.value, event.style, event.tag)
        elif kind is yaml.AliasEvent:
            target = self._alias(event.anchor, depth, Position(self.path, mark.line + 1))
            return Alias(self.path, mark.line + 1, mark.index, event.end_mark.index, target)
        elif depth >= MOST_DEPTH:
            raise AssayError(_TOO_DEEP, Position(self.path, mark.line + 1))
        else:
            children = []
            while not isinstance(inner := next(self.events), yaml.CollectionEndEvent):
                children.append(self.build(inner, depth + 1))
            place = (self.path, mark.line + 1, mark.index, inner.end_mark.index)  # type: ignore[union-attr]
            held = [child.resolved for child in children] if self.anchors else children
            item = Sequence(*place, held) if kind is yaml.SequenceStartEvent else _fill(Mapping(*place), held)
            item.children, item.is_flow = tuple(children), bool(event.flow_style)
        if event.anchor:
            self.anchors[event.anchor] = (item, self.values - values_before, _levels(item))
        return item

    def _alias(self, name: str, depth: int, position: Position) -> Item:
        if name not in self.anchors:
            raise AssayError(f"No anchor &{name} ends above this alias. If it is text, quote it.", position)
        item, size, levels = self.anchors[name]
        if depth + levels > MOST_DEPTH:
            raise AssayError(_TOO_DEEP, position)
        self.values += size
        self.values_from_aliases += size
        if self.values_from_aliases > MOST_VALUES_FROM_ALIASES:
            limit = f"{MOST_VALUES_FROM_ALIASES:,} values"
            raise AssayError(f"The aliases expand past the limit of {limit}. Use fewer.", position)
        return item


def _levels(item: Item) -> int:
    if isinstance(item, Sequence):
        return 1 + max(map(_levels, item.items), default=0)
    return 1 + max(map(_levels, item.entries.values()), default=0) if isinstance(item, Mapping) else 0


def _fill(mapping: Mapping, children: list[Item]) -> Mapping:
    merged: list[Item] = []
    for key, item in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key, Scalar):
            raise key.error("A key must be text. If a value starts with {{, put it in quotes.")
        if key.text == "<<" and key.is_plain:
            merged += item.items if isinstance(item, Sequence) else [item]
            continue
        if key.text in mapping.keys:
            mapping.repeated += (key,)
        mapping.keys[key.text], mapping.entries[key.text] = key, item
    for base in (item.as_mapping("What << merges") for item in merged):
        for name, item in base.entries.items():
            mapping.keys.setdefault(name, base.keys[name])
            mapping.entries.setdefault(name, item)
    return mapping
