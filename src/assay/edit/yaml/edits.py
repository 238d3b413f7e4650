"""Changes to a YAML file's data, as replacements that leave all other text alone."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from assay.edit.changes import Replace
from assay.edit.spans import YamlEdit
from assay.edit.yaml.layout import Layout, is_text_block, text_of
from assay.edit.yaml.text import after_key, block, dump, indented, inline, is_block
from assay.files.yaml_tree import Alias, Item, Mapping, Scalar, Sequence, parse_yaml

__all__ = ["YamlFile", "dump", "entry_name"]

_layout = lru_cache(maxsize=64)(Layout)  # hundreds of fixes may be for one file
_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")


class YamlFile:
    """Items may come from any parse of the same text. The edits of several calls can share a batch."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self._layout = _layout(path, text)
        self.document = self._layout.document

    def set_key(self, mapping: Item, key: str, value: Any) -> list[Replace]:
        if self._is_empty_file(mapping):
            return self._start_file(block({key: value}, self._layout.indents), adds=key)
        owner = self._mapping(mapping)
        if pair := self._pair(owner, key):
            return self._change(owner, *pair, value)
        if owner.is_block:
            return self._add_lines(owner, block({key: value}, self._layout.indents), adds=key)
        return self._add_inline(owner, inline({key: value})[1:-1], adds=key)

    def set_text(self, scalar: Item, text: str) -> list[Replace]:
        """Changes a key or a value where it stands, in the same quotes."""
        part = self._layout.part_of(scalar)
        if is_text_block(part) or self.text[part.start : part.start + 1] in "&!":
            raise self._layout.refusal("This text is written in a rare form. Change it by hand.", part.start)
        return [self._edit(part.start, part.end, self._in_style_of(part, text))]

    def append(self, parent: Item, key: str | None, value: Any) -> list[Replace]:
        """Adds to the list under `key`, which is made if absent; or to `parent`, if that is a list."""
        return self._append(parent, key, block([value], self._layout.indents), value)

    def append_text(self, parent: Item, key: str | None, entry_text: str) -> list[Replace]:
        """As `append`, for what `entry_text` gave."""
        (entry,) = parse_yaml(entry_text, self.path).as_list("The entry")
        return self._append(parent, key, entry_text.removesuffix("\n") + "\n", entry.value())

    def remove_key(self, mapping: Item, key: str, *, with_comments: bool = False) -> list[Replace]:
        """It refuses to take a comment along, unless the caller keeps that elsewhere."""
        layout, owner = self._layout, self._mapping(mapping)
        self._refuse_merged(mapping, owner, key)
        if not (pair := self._pair(owner, key)):
            return []
        name, value = pair
        layout.check_unshared(name)
        layout.check_unshared(value)
        end = layout.value_end(value) if owner.is_block else value.end
        in_values = sum(text_of(part).count("#") for each in pair for part in each.walk())
        if not with_comments and self.text.count("#", name.start, end) > in_values:
            raise layout.refusal(f"A comment on '{key}' would be lost. Move or delete it first.", name.start)
        if not owner.is_block:
            return self._remove_inline(owner, name, value)
        start = layout.line_start(layout.head(owner, name))
        if not self.text[start : name.start].strip():
            return [self._removal(owner, start, end, "")]
        # The key shares its line with a dash, which the next key moves up to.
        later = owner.children[owner.children.index(value) + 1 :]
        if later and not self.text[end : later[0].start].strip():
            return [self._removal(owner, name.start, later[0].start, "")]
        return [self._removal(owner, len(self.text[: name.start].rstrip(" ")), end, "\n")]

    def remove_item(self, sequence: Item, item: Item) -> list[Replace]:
        """The item goes with the comments that `entry_text` gives."""
        layout, owner = self._layout, self._layout.part_of(sequence)
        index = [(each.start, each.end) for each in sequence.as_list("It")].index((item.start, item.end))
        part = owner.children[index]
        layout.check_unshared(part)
        if not owner.is_block:
            return self._remove_inline(owner, part, part)
        edits = [self._removal(owner, *layout.item_span(owner, part), "")]
        if len(owner.children) > 1:
            above = owner.children[min(index, len(owner.children) - 2)]
            gap = _BLANK_LINES.match(self.text, layout.item_span(owner, above)[1])
            edits += [self._edit(*gap.span(), "")] if gap and gap[0] else []
        return edits

    def entry_text(self, item: Item) -> str:
        """A list's item with its dash and its comments, from the first column."""
        layout, part = self._layout, self._layout.part_of(item)
        layout.check_unshared(part, is_moving=True)
        if not isinstance(owner := layout.parents.get(part), Sequence):
            raise layout.refusal("This is not an item of a list.", part.start)
        if not owner.is_block:
            return f"- {indented(self.text[part.start : part.end], 2)[2:]}\n"
        start, end = layout.item_span(owner, part)
        mark = layout.unbroken_block_mark(part)
        text = f"{self.text[start:mark]}-{self.text[mark:end]}" if mark else self.text[start:end]
        text = re.sub(rf"(?m)^ {{0,{layout.indent(owner)}}}", "", text).removesuffix("\n") + "\n"
        if layout.takes_blank_lines(part) or parse_yaml(text, self.path).value() != [item.value()]:
            raise layout.refusal("This entry would read differently elsewhere. Move it by hand.", part.start)
        return text

    def _append(self, parent: Item, key: str | None, lines: str, value: Any) -> list[Replace]:
        layout = self._layout
        name = entry_name(value)
        if isinstance(parent, Sequence) or key is None:
            return self._extend(layout.part_of(parent), lines, value, name)
        nested = indented(lines, layout.indents.dash)
        opening: dict[str, Any] = {"adds": name, "opens": key}
        if self._is_empty_file(parent):
            return self._start_file(f"{inline(key)}:\n{nested}", joined=nested, **opening)
        owner = self._mapping(parent)
        if not (pair := self._pair(owner, key)):
            self._refuse_merged(parent, owner, key)
            if not owner.is_block:
                return self._add_inline(
                    owner, f"{inline(key)}: [{self._flow(lines, value, owner)}]", adds=key
                )
            joined = indented(nested, layout.indent(owner))
            return self._add_lines(owner, f"{inline(key)}:\n{nested}", joined=joined, **opening)
        listed = pair[1]
        if isinstance(listed, Alias) or listed in layout.aliases:
            raise layout.refusal("A YAML alias repeats this list. Change it by hand.", listed.start)
        if not isinstance(listed, Sequence) and parent.as_mapping("It").get(key) is not None:
            raise layout.refusal(f"'{key}' must be a list.", listed.start)
        if listed.children or (isinstance(listed, Sequence) and not owner.is_block):
            return self._extend(listed, lines, value, name)
        if not owner.is_block:
            return self._change(owner, *pair, [value])
        emptied = self._edit(layout.after_colon(pair[0]), listed.end, "")
        if "#" in self.text[emptied.start : emptied.end]:
            raise layout.refusal("A comment is in the way. Change it by hand.", listed.start)
        end, text = layout.entry_end(listed, layout.indent(owner)), indented(nested, layout.indent(owner))
        added = self._edit(
            end, end, text, depth=len(layout.around(listed)), collection=listed.start, adds=name
        )
        return [emptied, *self._line_break(end, listed), added]

    def _extend(self, owner: Item, lines: str, value: Any, name: str | None) -> list[Replace]:
        if not owner.is_block:
            return self._add_inline(owner, self._flow(lines, value, owner), adds=name)
        is_spaced = False
        if len(owner.children) > 1:
            gap = _BLANK_LINES.match(self.text, self._layout.item_span(owner, owner.children[-2])[1])
            is_spaced = bool(gap and gap[0]) and not self._layout.takes_blank_lines(owner)
        return self._add_lines(owner, "\n" * is_spaced + lines, adds=name)

    def _flow(self, lines: str, value: Any, owner: Item) -> str:
        text = inline(value, in_flow=True)
        if lines.count("#") > text.count("#"):
            raise self._layout.refusal("A list in brackets cannot take the entry's comments.", owner.start)
        return text

    def _add_lines(self, owner: Item, lines: str, **about: Any) -> list[Replace]:
        indent = self._layout.indent(owner)
        end = self._layout.entry_end(owner, indent)
        added = self._edit(end, end, indented(lines, indent), **self._place(owner), **about)
        return [*self._line_break(end, owner), added]

    def _add_inline(self, owner: Item, text: str, **about: Any) -> list[Replace]:
        self._check_brackets(owner)
        if owner.children:
            end = owner.children[-1].end
            return [self._edit(end, end, f", {text}", **self._place(owner), **about)]
        end = owner.end - 1
        return [self._edit(end, end, text, opens="", joined=f", {text}", **self._place(owner), **about)]

    def _start_file(self, lines: str, **about: Any) -> list[Replace]:
        end = len(self.text)
        return [*self._line_break(end, None), self._edit(end, end, lines, depth=0, **about)]

    def _line_break(self, offset: int, above: Item | None) -> list[Replace]:
        if not offset or self.text[offset - 1] == "\n":
            return []
        mark = self._layout.unbroken_block_mark(above) if above else None
        return [*([self._edit(mark, mark, "-")] if mark else []), self._edit(offset, offset, "\n")]

    def _change(self, owner: Item, key: Item, old: Item, value: Any) -> list[Replace]:
        layout = self._layout
        layout.check_unshared(old)
        colon = layout.after_colon(key)
        is_one_line = not old.is_block and not is_text_block(old)
        if is_one_line and (not owner.is_block or old.is_flow or not is_block(value)):
            if old.start == old.end:
                return [
                    self._edit(
                        colon,
                        colon,
                        f" {self._in_style_of(old, value)}",
                        adds=text_of(key),
                        **self._place(owner),
                    )
                ]
            return [self._edit(old.start, old.end, self._in_style_of(old, value), **self._place(owner))]
        head, _, lines = after_key(value, layout.indents).partition("\n")
        if head.startswith(" |"):  # a comment below could become part of a text block
            head, lines = f" {inline(value)}", ""
        comment = re.compile(r".*?([ \t]+#.*)").match(self.text, old.end if is_one_line else colon)
        text = f"{head}{comment[1] if comment else ''}\n{indented(lines, layout.indent(owner))}"
        return [self._edit(colon, layout.value_end(old), text, **self._place(owner))]

    def _removal(self, owner: Item, start: int, end: int, text: str) -> Replace:
        layout, outer = self._layout, self._layout.parents.get(owner)
        above = [part for part in owner.children if part.start < start]
        if above and layout.takes_blank_lines(above[-1]):
            raise layout.refusal("The |+ text above would grow. Change it by hand.", start)
        brackets = "[]" if isinstance(owner, Sequence) else "{}"
        if isinstance(outer, Mapping) and self.text[owner.start] not in "&!":
            at, mark = layout.after_colon(outer.children[outer.children.index(owner) - 1]), f" {brackets}"
        else:
            at, mark = layout.value_end(owner), f"{' ' * (layout.indent(owner) + bool(outer))}{brackets}\n"
        size = len(owner.children) // (2 if isinstance(owner, Mapping) else 1)
        if_emptied = self._edit(at, at, mark, depth=len(layout.around(owner)))
        return self._edit(start, end, text, size=size, if_emptied=if_emptied, **self._place(owner))

    def _remove_inline(self, owner: Item, first: Item, last: Item) -> list[Replace]:
        self._check_brackets(owner)
        start, end, index = first.start, last.end, owner.children.index(first)
        if comma := re.compile(r"\s*,[ \t]*").match(self.text, end):
            end, line = comma.end(), self._layout.line_start(start)
            if self.text[end] == "\n" and not self.text[line:start].strip():
                start, end = line, end + 1
        elif index and self.text[owner.children[index - 1].end : start].strip() == ",":
            start = owner.children[index - 1].end
        elif last is not owner.children[-1]:
            raise self._layout.refusal("A comment is in the way. Change it by hand.", start)
        return [self._edit(start, end, "", **self._place(owner))]

    def _check_brackets(self, owner: Item) -> None:
        last = owner.children[-1] if owner.children else owner
        is_bare_pair = (
            isinstance(owner, Mapping) and last is not owner and owner.start == owner.children[0].start
        )
        if is_bare_pair or last.start == last.end:
            raise self._layout.refusal("This is written in a rare form. Change it by hand.", owner.start)

    def _is_empty_file(self, item: Item) -> bool:
        return self.document.is_null and item.end == 0

    def _mapping(self, item: Item) -> Item:
        if not isinstance(item, Mapping):
            raise self._layout.refusal("This must be a mapping, written as 'key: value'.", item.start)
        return self._layout.part_of(item)

    def _pair(self, owner: Item, key: str) -> tuple[Item, Item] | None:
        pairs = zip(owner.children[::2], owner.children[1::2], strict=True)
        found = [pair for pair in pairs if text_of(pair[0].resolved) == key]
        if len(found) > 1:
            raise self._layout.refusal(f"'{key}' is given twice. Keep one.", found[1][0].start)
        return found[0] if found else None

    def _refuse_merged(self, mapping: Item, owner: Item, key: str) -> None:
        if (merge := self._pair(owner, "<<")) and _gives(merge[1], key):
            raise self._layout.refusal(f"'{key}' comes from a YAML merge. Change it by hand.", mapping.start)

    def _edit(self, start: int, end: int, text: str, **about: Any) -> Replace:
        return replace(YamlEdit(self.path, start, end, text, basis=self.text), **about)

    def _in_style_of(self, old: Item, value: Any) -> str:
        quote, outer = old.style if isinstance(old, Scalar) else "", self._layout.parents.get(old)
        is_simple = isinstance(value, str) and value.isprintable() and "\\" not in value
        if is_simple and quote in ("'", '"') and quote not in value:
            return f"{quote}{value}{quote}"
        return inline(value, in_flow=bool(outer and outer.is_flow))

    def _place(self, owner: Item) -> dict[str, Any]:
        return {"depth": len(self._layout.around(owner)), "collection": owner.start}


def entry_name(value: Any) -> str | None:
    """What two entries of a list must not share. dbt lets a source be listed again, with other tables."""
    if not isinstance(value, dict) or "name" not in value:
        return None
    tables = value.get("tables")
    return repr([str(value["name"]), *map(entry_name, tables if isinstance(tables, list) else ())])


def _gives(merged: Item, key: str) -> bool:
    merged = merged.resolved
    if isinstance(merged, Sequence):
        return any(_gives(each, key) for each in merged.children)
    pairs = zip(merged.children[::2], merged.children[1::2], strict=True)
    return any(
        text_of(name) == key or (text_of(name) == "<<" and _gives(value, key)) for name, value in pairs
    )
