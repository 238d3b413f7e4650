"""Finds a change in an arm of a Jinja `if` that no run took, in a model or in a macro behind it."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeAlias

from assay.render.sandbox import arms_of
from assay.templating.tokens import Tag, jinja_tags, without_comments

MODEL = ""  # stands beside the unique ids of macros
Taken: TypeAlias = frozenset[tuple[str, int]]  # each template, with the number of an arm
# What may be otherwise in a real run. The adapter stays the same, and both values of is_incremental are run.
_OUTSIDE = re.compile(
    r"\b(?:var|env_var|run_query|load_result|load_relation|load_cached_relation|should_full_refresh)\s*\("
    r"|\b(?:flags|run_started_at|invocation_args_dict|selected_resources|modules\.datetime)\b"
    r"|\btarget\b(?!\s*\.type\b)|\badapter\s*\.(?:get|list|check)_|\bget_(?:column_values|single_value)\b"
)
_arms_of = lru_cache(maxsize=256)(arms_of)


@dataclass
class _If:
    parts: list[Tag] = field(default_factory=list)  # its `if`, `elif`s and `else`, and then its `endif`

    def arms(self, source: str) -> Iterator[tuple[Tag, tuple[int, bool], str]]:
        """The tag, the line and the kind of each, and the text that only it leads to."""
        bodies = [source[a.end : b.start] for a, b in zip(self.parts, self.parts[1:], strict=False)]
        rest = source[self.parts[-1].end :] if any(re.search(r"\breturn\s*\(", b) for b in bodies) else ""
        for tag, body in zip(self.parts, bodies, strict=False):
            line = source.count("\n", 0, tag.start) + 1
            yield tag, (line, tag.keyword != "else"), body if "return" in body else body + rest
        if tag.keyword != "else":
            yield self.parts[-1], (line, False), rest


def untaken_change(
    templates: Sequence[Mapping[str, str]], taken: Sequence[Taken], is_reached: Callable[[str], bool]
) -> str | None:
    """A sentence. Both sequences are by version. `is_reached` says if a text uses a changed macro or var."""
    old, new = (dict(_missed(texts, arms)) for texts, arms in zip(templates, taken, strict=True))
    for key, (place, body, may_be_taken) in [*new.items(), *old.items()]:
        if key not in old or key not in new:
            return f"The code after {place} has changed, but assay cannot make that Jinja branch run."
        if may_be_taken and is_reached(body):
            return (
                f"The code after {place} uses a changed macro or var, "
                "but assay cannot make that Jinja branch run."
            )
    return None


def unshown_choice(templates: Sequence[Mapping[str, str]]) -> str | None:
    """For when all runs gave the same SQL: `a if test else b` has arms too, which no run records."""

    def choices(texts: Mapping[str, str]) -> dict[tuple[str, ...], Tag]:
        varies = _varying(texts)
        tags = (tag for text in texts.values() for tag in jinja_tags(text) if "config(" not in tag.text)
        inline = (
            tag for tag in tags if any(each.text == "if" for each in tag.tokens[1:]) and varies(tag.text)
        )
        return {tuple(each.text.strip("'\"") for each in tag.tokens): tag for tag in inline}

    old, new = map(choices, templates)
    changed = (tag for key, tag in [*new.items(), *old.items()] if key not in old or key not in new)
    tag = next(changed, None)
    return tag and f"`{' '.join(tag.text.split())}` has changed, but assay cannot make the change run."


def unlisted_column(templates: Sequence[Mapping[str, str]], shown: str) -> str | None:
    """For Jinja that lists columns, where not all are known. `shown` has the SQL and the known ones."""

    def names(texts: Mapping[str, str]) -> set[str]:
        tags = (tag for text in texts.values() for tag in jinja_tags(text) if "config(" not in tag.text)
        own = (re.sub(r"\b(?:ref|source|var|env_var)\s*\([^)]*\)", "", tag.text) for tag in tags)
        return {name.lower() for text in own for name in re.findall(r"""['"](\w+)['"]""", text)}

    old, new = map(names, templates)
    name = min((old ^ new).difference(re.findall(r"\w+", shown.lower())), default=None)
    return name and (
        f"Only one version's Jinja names '{name}', and it lists a table whose columns are not all known. "
        "If that is a column, declare it in the table's YAML."
    )


def _missed(texts: Mapping[str, str], taken: Taken) -> Iterator[tuple[object, tuple[str, str, bool]]]:
    """A macro's arm counts only if a real run may take it. Most are ruled out by the call's arguments."""
    varies = _varying(texts)
    for name, source in texts.items():
        numbers = {number for owner, number in taken if owner == name}
        arms = [
            ((arm.line, arm.is_true), at in numbers)
            for at, arm in enumerate(_arms_of(source) * bool(numbers))
        ]
        hit, missed = ({arm for arm, is_taken in arms if is_taken is wanted} for wanted in (True, False))
        for each in _ifs(source) if missed else ():
            own = list(each.arms(source))
            may_be_taken = any(varies(tag.text) for tag in each.parts)
            if not any(arm in hit for _, arm, _ in own) or not (may_be_taken or name == MODEL):
                continue  # an `if` that was never reached is in the text of another's arm
            for tag, arm, body in own:
                words = "".join(without_comments(body).lower().split())
                is_refusal = (
                    re.fullmatch(r"\{[{%][^}]*raise_compiler_error.*", words) and words.count("{%") < 2
                )
                if arm in missed and words and not is_refusal:
                    where = f" in the macro {name.rpartition('.')[2]}" if name else ""
                    key = name, tuple(token.text for token in tag.tokens), words
                    yield key, (f"`{' '.join(tag.text.split())}`{where}", body, may_be_taken)


def _ifs(source: str) -> Iterator[_If]:
    opened: list[_If] = []
    for tag in jinja_tags(source):
        if tag.keyword in ("if", "for"):
            opened.append(_If([tag]))
        elif tag.keyword in ("elif", "else", "endif", "endfor") and opened:
            opened[-1].parts.append(tag)
            if tag.keyword.startswith("end") and (closed := opened.pop()).parts[0].keyword == "if":
                yield closed


def _varying(texts: Mapping[str, str]) -> Callable[[str], bool]:
    """Whether an expression may rest on the target, a var or the warehouse. It goes by names alone."""
    flows: list[tuple[Collection[str], str]] = []  # the names that take their values from each text
    tags = {name: list(jinja_tags(text)) for name, text in texts.items()}
    every = [tag for each in tags.values() for tag in each]
    for tag in every:
        if found := re.match(r"\W*(?:set|for|do)\s+([\w\s,]+?)(?:\.\w+)?\s*(?:=|\(|\bin\b)", tag.text):
            flows.append((re.findall(r"\w+", found[1]), tag.text))
    for own in (each for name, each in tags.items() if name != MODEL and each and each[0].keyword == "macro"):
        name, *parameters = (token.text for token in own[0].tokens[1:] if token.kind == "name")
        called = name.partition("__")[2] or name
        flows.append(((name, called), " ".join(tag.text for tag in own)))
        calls = (re.search(rf"\b{called}\b(.*)", tag.text, re.S) for tag in every)
        flows += [(parameters, call[1]) for call in calls if call]
    names: set[str] = set()

    def varies(text: str) -> bool:
        return bool(_OUTSIDE.search(text)) or not names.isdisjoint(re.findall(r"\w+", text))

    while more := {
        name for some, text in flows if not names.issuperset(some) and varies(text) for name in some
    }:
        names |= more
    return varies
