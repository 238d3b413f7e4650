"""Rules for JSON, structs and arrays. A guess keeps what the value already holds, so that demands add up."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from assay.synthesis.solve.rules import anything, rule
from assay.synthesis.solve.values import MISFITS, are_equal, document, text

_LONGEST = 40  # of an array that is made to order
_TYPE_NAMES = {"object": {"id": 1}, "array": [1], "string": "a", "boolean": True, "number": 1, "integer": 1}


def _opened(value: Any) -> Any:
    """Text is read as the document that it holds, if any."""
    try:
        return document(value)
    except MISFITS:
        return value


def _part(whole: Any, key: Any) -> Any:
    if isinstance(whole := _opened(whole), list):
        return whole[key] if isinstance(key, int) and -len(whole) <= key < len(whole) else None
    if not isinstance(whole, dict):
        return None
    return whole.get(key)


def _field(whole: Any, name: str) -> Any:
    """A struct's names are matched in any case."""
    if (found := _part(whole, name)) is not None or not isinstance(whole, dict):
        return found
    return next((each for key, each in whole.items() if key.lower() == name.lower()), None)


def _with_part(wanted: Any, whole: Any, key: Any) -> Iterator[Any]:
    whole = _opened(whole)
    if not isinstance(key, int):
        kept = {name: each for name, each in whole.items() if name != key} if isinstance(whole, dict) else {}
        yield kept if wanted is None else {**kept, key: wanted}
        return
    items = list(whole) if isinstance(whole, list) else []
    if wanted is None:
        yield items[:key]
    if abs(key) < _LONGEST:
        items += [wanted] * (max(key + 1, -key) - len(items))
        items[key] = wanted
        yield items


def _element_with(array: Any, key: str, value: str) -> Any:
    return (
        next((each for each in array if _part(each, key) == value), None) if isinstance(array, list) else None
    )


def _with_keyed(wanted: Any, array: Any, key: str, value: str) -> list[Any]:
    kept = [each for each in array if _part(each, key) != value] if isinstance(array, list) else []
    return [[*kept, {key: value, **wanted}]]


def _usual_part(nth: int, _: Any, key: Any) -> list[Any]:
    return anything(nth, key.lower() if isinstance(key, str) else f"item_{key + 1}")


def _size(array: Any) -> int | None:
    if isinstance(array := _opened(array), str):
        raise ValueError(array)
    return len(array) if isinstance(array, list) else None


def _of_size(wanted: Any, array: Any) -> Iterator[list[Any]]:
    items = list(array) if isinstance(array := _opened(array), list) else []
    if wanted <= _LONGEST:
        for added in zip(*(anything(nth, "item") for nth in range(len(items), int(wanted))), strict=True):
            yield [*items, *added]
        yield (items + items[-1:] * int(wanted))[: int(wanted)]


def _has(array: Any, element: Any) -> bool:
    return any(each is not None and are_equal(each, element) for each in _opened(array))


def _with_element(wanted: bool, array: Any, element: Any) -> list[Any]:
    items = array if isinstance(array := _opened(array), list) else []
    return [[*items, element] if wanted else [each for each in items if not are_equal(each, element)]]


def _includes(whole: Any, part: Any) -> bool:
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(_includes(whole.get(key), each) for key, each in part.items())
    if isinstance(part, list):
        return isinstance(whole, list) and all(any(_includes(own, each) for own in whole) for each in part)
    return bool(whole == part)


def _merged(whole: Any, part: Any) -> Any:
    if type(whole) is type(part) and isinstance(part, dict | list):
        return whole | part if isinstance(part, dict) else whole + part
    return part


def _type_name(value: Any, is_upper: bool) -> str:
    found = next((name for name, each in _TYPE_NAMES.items() if type(each) is type(value)), "number")
    return found.upper() if is_upper else found


def _built(*pairs: Any) -> dict[str, Any]:
    return dict(zip(pairs[::2], pairs[1::2], strict=True))


rule("part", _part, _with_part, usual=_usual_part)
rule("element_with", _element_with, _with_keyed, usual=lambda *_: [{}])
rule("field", _field, _with_part, usual=_usual_part)
rule(
    "scalar",
    lambda value: None if isinstance(value, dict | list) else text(value),
    lambda wanted, _: [wanted],
)
rule(
    "elements",
    lambda value: found if isinstance(found := _opened(value), list) else None,
    lambda wanted, _: [wanted] * isinstance(wanted, list),
    usual=lambda nth, _: [[each] for each in anything(nth, "item")],
)
rule("size", _size, _of_size, usual=lambda *_: [1])
rule("has", _has, _with_element, lambda wanted, array, _: _opened(array) if wanted else anything(9, "other"))
rule(
    "has_key",
    lambda whole, key: key in _opened(whole),
    lambda wanted, whole, key: _with_part(f"{key}_1" if wanted else None, whole, key),
)
rule(
    "includes",
    lambda whole, part: _includes(_opened(whole), _opened(part)),
    lambda wanted, whole, part: (
        [_merged(_opened(whole), _opened(part))] if wanted else [type(_opened(part))()]
    ),
)
rule("type_name", _type_name, lambda wanted, *_: [_TYPE_NAMES[wanted.lower()]])
rule("array", lambda *items: list(items), any_inverse=lambda wanted, at, *_: [wanted[at]], is_strict=False)
rule("present", lambda items: [each for each in items if each is not None], lambda wanted, _: [wanted])
rule("object", _built, any_inverse=lambda wanted, at, *pairs: [wanted[pairs[at - 1]]], is_strict=False)
rule(
    "join",
    lambda items, separator: separator.join(text(each) for each in items if each is not None),
    lambda wanted, _, separator: [wanted.split(separator) if separator else [wanted]],
)
