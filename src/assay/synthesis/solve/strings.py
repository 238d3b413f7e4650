"""Rules for text."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import Any

from assay.synthesis.solve.rules import itself, rule, telling
from assay.synthesis.solve.values import text

_FILLER = "abcdefghijklmnopqrstuvwxyz" * 20


def _joined(*parts: Any) -> Any:
    if all(isinstance(part, list) for part in parts):
        return [each for part in parts for each in part]
    return "".join(text(part) for part in parts if part is not None)


def _piece(wanted: Any, at: int, *parts: Any) -> Iterator[Any]:
    if isinstance(wanted, list):
        yield wanted
        return
    before, after = (text(_joined("", *each)) for each in (parts[:at], parts[at + 1 :]))
    yield text(wanted).removeprefix(before).removesuffix(after)
    # If the others are wrong too, this one takes its share, as the separators beside it mark that out.
    rest = text(wanted)
    if at and (left := text(parts[at - 1] or "")):
        rest = rest.rpartition(left)[2] if at == len(parts) - 1 else rest.partition(left)[2]
    yield rest.partition(text(parts[at + 1]))[0] if at + 1 < len(parts) else rest


def _substring(value: Any, start: Any, length: Any = 10**6) -> str:
    whole = text(value)
    first = max(len(whole) + int(start), 0) if start < 0 else max(int(start) - 1, 0)
    return whole[first : first + int(length)]


def _around(wanted: Any, value: Any, start: Any, length: Any = 10**6) -> Iterator[str]:
    value, wanted = text(value or ""), text(wanted)
    if start < 0:
        end = wanted + _FILLER[: max(-int(start) - int(length), 0)]
        yield from (value[: int(start)] + end, value + end, value[:-1] + end)
    else:
        first = max(int(start) - 1, 0)
        before = (value + _FILLER)[:first]
        yield from (before + wanted + value[first + int(length) :], before + wanted)
    yield wanted


def _split_part(value: Any, separator: str, place: Any) -> str:
    parts = text(value).split(separator)
    return "".join(parts[int(place) - (place > 0) :][:1]) if abs(place) <= len(parts) else ""


def _with_part(wanted: Any, value: Any, separator: str, place: Any) -> Iterator[str]:
    parts = text(value).split(separator) if value else []
    for filler in (_FILLER, "1" * len(_FILLER)):
        padded = [*parts, *filler[len(parts) : abs(int(place))]]
        padded[int(place) - (place > 0)] = text(wanted)
        yield separator.join(padded)


def _before_replace(wanted: Any, _: Any, old: str, new: str = "") -> Iterator[str]:
    yield (wanted := text(wanted))
    yield from [wanted.replace(new, old)] if new else (wanted[:at] + old + wanted[at:] for at in range(6))


def _with_position(wanted: Any, value: Any, part: Any) -> list[str]:
    if wanted < 1:
        return ["other", text(value).replace(part, "")]
    return [(text(value or "") + _FILLER)[: int(wanted) - 1] + text(part) + end for end in ("", "a")]


def _of_length(wanted: Any, value: Any) -> list[Any]:
    if isinstance(value, list):
        return [(value * min(int(wanted), 99))[: int(wanted)]]
    return [
        (text(value or "") + _FILLER)[: int(wanted)],
        ("1" * 99)[: int(wanted)],
        [1] * min(int(wanted), 9),
    ]


def _padded(value: Any, length: Any, filler: str = " ", *, is_left: bool) -> str:
    kept = text(value)[: int(length)]
    padding = (filler * min(int(length), 999))[: int(length) - len(kept)]
    return padding + kept if is_left else kept + padding


for _name, _change in (("lower", str.lower), ("upper", str.upper), ("initcap", str.title)):
    rule(_name, lambda value, change=_change: change(text(value)), itself)
    telling(_name, lambda value: [value.capitalize(), value.lower(), value.upper()])
for _name, _strip in (("trim", str.strip), ("ltrim", str.lstrip), ("rtrim", str.rstrip)):
    rule(_name, lambda value, letters=" ", strip=_strip: strip(text(value), letters), itself)
    telling(
        _name,
        lambda value, letters=" ": [letters[0] + value + letters[0], value + letters[0], letters[0] + value],
    )
rule("concat", _joined, any_inverse=_piece)
rule("concat_present", lambda *parts: _joined("", *parts), any_inverse=_piece, is_strict=False)
rule("substring", _substring, _around, usual=lambda nth, *_: [nth + 1])
telling("substring", lambda value, start, length=1: [(value + _FILLER)[: abs(int(start)) + int(length) + 1]])
rule("split_part", _split_part, _with_part, usual=lambda nth, *_: [nth + 1])
telling(
    "split_part",
    lambda value, separator, place: [
        *_with_part(value, None, separator, place),
        *_with_part("b", value, separator, abs(place) + 1),
    ],
    lambda value, separator, place: separator in text(value) and bool(_split_part(value, separator, place)),
)
rule(
    "split",
    lambda value, separator=",": text(value).split(separator),
    lambda wanted, _, separator=",": [separator.join(text(each or "a") for each in wanted)],
)
rule(
    "replace",
    lambda value, old, new="": text(value).replace(old, new) if old else value,
    _before_replace,
)
telling(
    "replace",
    lambda value, old, new="": [*([value.replace(new, old)] if new else []), old + value, value + old],
)
rule("length", lambda value: len(value if isinstance(value, list) else text(value)), _of_length)
rule(
    "position",
    lambda value, part: text(value).find(text(part)) + 1,
    _with_position,
    lambda wanted, value, _: [text(value)[int(wanted) - 1 :] if wanted else "other"],
)
for _name, _test in (
    ("contains", str.__contains__),
    ("starts_with", str.startswith),
    ("ends_with", str.endswith),
):
    rule(
        _name,
        lambda value, part, test=_test: test(text(value), text(part)),
        lambda wanted, value, part: (
            [part, f"{value or 'a'}{part}", f"{part}{value or 'a'}"] if wanted else ["other"]
        ),
        lambda wanted, value, _: [value if wanted else "other"],
    )
rule("reverse", lambda value: text(value)[::-1], lambda wanted, _: [text(wanted)[::-1]])
for _name in ("lpad", "rpad"):
    rule(
        _name,
        lambda *operands, is_left=_name == "lpad": _padded(*operands, is_left=is_left),
        lambda wanted, _, __, filler=" ": [wanted.strip(filler), wanted],
    )
rule("md5", lambda value: hashlib.md5(text(value).encode(), usedforsecurity=False).hexdigest())
