"""The term that each call stands for: by its name, or else by the class that sqlglot would give it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from sqlglot import exp

from assay.sql.dialect import Calls
from assay.sql.types import Kind
from assay.synthesis.solve.state import State
from assay.synthesis.solve.terms import (
    FALSE,
    NULL,
    TRUE,
    Const,
    Op,
    Term,
    choice,
    equal,
    is_null,
    negated,
    same,
)
from assay.synthesis.solve.times import EPOCH, Span, unit_named
from assay.synthesis.solve.values import ERROR, Unknown, number
from assay.synthesis.space.patterns import like_pattern

_STEP = re.compile(r"""\[(-?\d+|\*)\]|\[?["']([^"']*)["']\]?|([^.:\[\]$]+)""")
_FILTER = re.compile(r"""(?:\[\*\])? *\? *\( *@\.(\w+) *== *"([^"]*)" *\)""")
_ZERO, _ONE, _DAY = Const(0), Const(1), Const("day")


class Call(NamedTuple):
    name: str
    args: list[Term]  # as they were written
    roles: dict[str, Term]  # by sqlglot's name for each
    node: exp.Expr
    rules: Calls

    @property
    def this(self) -> Term:
        return self.roles.get("this") or self.args[0]

    @property
    def unit(self) -> Term:
        found = self.roles.get("unit") or self.roles.get("")
        return date_part(found) if found else _DAY

    def literal(self, role: str, default: Any = None) -> Any:
        return found.value if isinstance(found := self.roles.get(role), Const) else default


Spelling: TypeAlias = Callable[[Call], Term]


def folded(term: Term) -> Term:
    """A constant, if it is one that can be computed here."""
    if not isinstance(term, Op) or term.cells or term.reads_clock:
        return term
    value = State(lambda cell: None).value(term)
    return term if value is ERROR or isinstance(value, Unknown | dict | list) else Const(value)


def is_distinct(left: Term, right: Term) -> Term:
    return negated(same(left, right))


def first_present(*terms: Term) -> Term:
    return Op("case", *(part for each in terms[:-1] for part in (negated(is_null(each)), each)), terms[-1])


def cast(value: Term, kind: Kind, *scale: Term) -> Term:
    is_document = isinstance(value, Op) and value.name == "part"
    return value if is_document and kind is Kind.JSON else Op("cast", value, Const(kind), *scale)


def date_part(word: Term) -> Term:
    return Const(unit_named(str(word.value)) or word.value) if isinstance(word, Const) else word


def interval(written: Term) -> Term:
    if isinstance(written, Const) and (parts := re.fullmatch(r" *(-?[\d.]+) *(\w+) *", str(written.value))):
        return Const(Span(number(parts[1]), unit_named(parts[2]) or "day"))
    return Op("call interval", written)


def step_into(whole: Term, key: Term, name: str = "part") -> Term:
    if isinstance(whole, Op) and isinstance(key, Const):
        if whole.name == "array" and key.value in range(len(whole.args)):
            return whole.args[int(key.value)]
        if whole.name == "object" and key in whole.args[::2]:
            return whole.args[whole.args[::2].index(key) * 2 + 1]
    return Op(name, whole, key)


def path_of(whole: Term, *paths: Term) -> Term:
    for path in paths:
        if not isinstance(path, Const):
            whole = step_into(whole, path)
            continue
        steps = path.value
        if isinstance(steps, str):
            if condition := _FILTER.search(steps):
                listed = path_of(whole, Const(steps[: condition.start()]))
                element = Op("element_with", listed, Const(condition[1]), Const(condition[2]))
                whole = path_of(element, Const(steps[condition.end() :]))
                continue
            # `.**` is any depth, of which none is the simplest. Other filters are left to chance.
            found = _STEP.findall(re.sub(r"^(lax|strict) |\.\*\*| *\? *\([^)]*\)", "", steps))
            steps = [
                int(index.replace("*", "0")) if index else quoted or bare for index, quoted, bare in found
            ]
        for step in steps if isinstance(steps, tuple | list) else [steps]:
            whole = step_into(whole, Const(step))
    return whole


def _keys(whole: Term, *keys: Term) -> Term:
    """Postgres's paths: keys in a list or in braces, of which a number is a place in an array."""
    listed: list[Any] = [key.value for key in keys]  # type: ignore[union-attr]
    listed = [each for each in listed if not isinstance(each, bool)]  # Redshift's null_if_invalid
    if len(listed) == 1 and listed[0].startswith("{"):
        listed = [each.strip(' "') for each in listed[0].strip("{}").split(",")]
    return path_of(whole, Const(tuple(int(each) if each.isdigit() else each for each in listed)))


def _as(name: str, *roles: str) -> Spelling:
    """With the operands as they were written, or those of the roles that are there."""
    return lambda call: Op(name, *([call.roles[role] for role in roles if role in call.roles] or call.args))


def _conversion(kind: Kind) -> Spelling:
    def converted(call: Call) -> Term:
        value, *rest = call.args
        written = rest[0].value if rest and isinstance(rest[0], Const) else None
        if kind is Kind.DATE and len(rest) == 2:
            return Op("make_date", *call.args)
        if isinstance(written, str) and re.search("(?i)yy|%|dd", written):
            value = Op("format_time" if kind is Kind.TEXT else "parse_time", value, rest[0])
        return cast(value, kind)

    return converted


def _shift(sign: int, unit: str | None = None) -> Spelling:
    def moved(call: Call) -> Term:
        count = call.roles.get("expression") or call.args[1]
        if isinstance(count, Op) and count.name == "span":
            count, own = count.args
        elif isinstance(count, Const) and isinstance(count.value, Span):
            count, own = Const(count.value.count), Const(count.value.unit)
        else:
            own = Const(unit) if unit else call.unit
        start = call.args[0] if "expression" not in call.roles else call.this
        return Op("shift", start, count if sign > 0 else folded(Op("-", _ZERO, count)), own)

    return moved


def _difference(call: Call) -> Term:
    end, start = (call.this, call.roles["expression"]) if "expression" in call.roles else call.args[-2:]
    return Op("between_times", end, start, call.unit)


def _extract(call: Call, value: Term, word: Term) -> Term:
    unit = date_part(word)
    if isinstance(unit, Const) and unit.value.lower() in ("date", "time"):
        return cast(value, Kind(unit.value.lower()))
    return Op("extract", value, unit, Const(call.rules.sunday_is))


def _epoch_unit(call: Call) -> Term:
    return Const(next((f"{each}second" for each in ("milli", "micro") if each in call.name), "second"))


def _pattern(call: Call) -> Term:
    pattern = call.roles.get("expression") or call.args[1]
    ignores_case = "*" in call.name or "i" in str(call.literal("flag") or call.literal("parameters") or "")
    return folded(Op("concat", Const("(?i)"), pattern)) if ignores_case else pattern


def _matches(call: Call) -> Term:
    is_whole = call.rules.regexp_matches_whole or "full" in call.name
    found = Op("matches", call.args[0], _pattern(call), Const(is_whole))
    return negated(found) if call.name.startswith("!") else found


def _found(call: Call) -> Term:
    takes_group = call.rules.regexp_extracts_group or "e" in str(call.literal("parameters", ""))
    group = call.literal("group", -1 if takes_group else 0)
    otherwise = "empty" if call.rules.no_match_is_empty else "null"
    facts = (int(group), int(call.literal("occurrence", 1)), otherwise)
    return Op("found", call.this, _pattern(call), *map(Const, facts))


def _similar(call: Call) -> Term:
    written = call.literal("expression")
    if not call.rules.similar_to_is_regexp:
        written = re.sub(r"[%_.]", lambda found: like_pattern(found[0]), written)
    return Op("matches", call.this, Const(written), TRUE)


def _decode(call: Call) -> Term:
    value, *rest = call.args
    arms = [
        part
        for key, result in zip(rest[::2], rest[1::2], strict=False)
        for part in (same(value, key), result)
    ]
    return Op("case", *arms, rest[-1] if len(rest) % 2 else NULL)


def _trim(call: Call) -> Term:
    side = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(str(call.node.args.get("position")), "trim")
    return _as(call.name if call.name in ("ltrim", "rtrim") else side, "this", "expression")(call)


def _concat(call: Call) -> Term:
    skips_nulls = call.name == "concat" and call.rules.concat_skips_nulls
    name = "concat_present" if skips_nulls else "concat"
    parts = (each.args if isinstance(each, Op) and each.name == name else (each,) for each in call.args)
    return Op(name, *(part for each in parts for part in each))


def _extreme(strict: str, lenient: str) -> Spelling:
    return lambda call: Op(
        lenient if call.rules.greatest_skips_nulls or "ignore" in call.name else strict, *call.args
    )


def _unless_zero(call: Call, otherwise: Term) -> Term:
    return choice(equal(call.args[1], _ZERO), otherwise, Op("/", *call.args))


def _scalar(call: Call) -> Term:
    found = path_of(*call.args)
    return Op("scalar", found) if call.rules.json_value_is_scalar else cast(found, Kind.TEXT)


def _now(call: Call) -> Term:
    return cast(Op("now"), Kind.DATE if "date" in call.name else Kind.TIMESTAMP)


def _table(spellings: dict[str, Spelling]) -> dict[str, Spelling]:
    return {name: spelling for names, spelling in spellings.items() for name in names.split()}


BY_NAME = _table(
    {
        "-> get": lambda c: step_into(*c.args),  # type: ignore[arg-type]
        "->>": lambda c: cast(step_into(c.args[0], c.args[1]), Kind.TEXT),
        "#> json_extract_path jsonb_extract_path": lambda c: _keys(*c.args),
        "#>> json_extract_path_text jsonb_extract_path_text": lambda c: cast(_keys(*c.args), Kind.TEXT),
        "jsonb_path_query_first jsonb_path_query": lambda c: path_of(*c.args[:2]),
        "json_query_array json_value_array json_extract_string_array": lambda c: Op(
            "elements", path_of(*c.args)
        ),
        "json_array_length jsonb_array_length cardinality": lambda c: Op("size", c.args[0]),
        "json_typeof jsonb_typeof json_type": lambda c: Op(
            "type_name", c.args[0], Const(c.rules.json_types_are_sql)
        ),
        "element_at": lambda c: step_into(c.args[0], folded(Op("-", c.args[1], _ONE))),
        "?": _as("has_key"),
        "@>": _as("includes"),
        "<@": lambda c: Op("includes", *reversed(c.args)),
        "~ ~* !~ !~*": _matches,
        "div0 div0null": lambda c: _unless_zero(c, _ZERO),
        "zeroifnull": lambda c: first_present(c.args[0], _ZERO),
        "nullifzero": lambda c: choice(equal(c.args[0], _ZERO), NULL, c.args[0]),
        "to_date date": _conversion(Kind.DATE),
        "to_timestamp_ntz to_timestamp_tz to_timestamp_ltz timestamp datetime": _conversion(Kind.TIMESTAMP),
        "to_timestamp": _conversion(Kind.TIMESTAMP),
        "to_char to_varchar string to_json_string": _conversion(Kind.TEXT),
        "to_number to_decimal to_numeric to_double float64": _conversion(Kind.DECIMAL),
        "int64": _conversion(Kind.INTEGER),
        "to_boolean bool": _conversion(Kind.BOOLEAN),
        "to_variant to_json to_jsonb": lambda c: c.args[0],
        "interval": lambda c: interval(c.args[0]),
        "date_sub": _shift(-1),
        "age": lambda c: Op("-", *(cast(each, Kind.TIMESTAMP) for each in [_now(c), *c.args][-2:])),
        "dayname": lambda c: Op("format_time", c.args[0], Const("%a" if c.rules.abbreviates_names else "%A")),
        "monthname": lambda c: Op(
            "format_time", c.args[0], Const("%b" if c.rules.abbreviates_names else "%B")
        ),
    }
)
BY_KIND = _table(
    {
        "Add": _as("+"),
        "Sub": _as("-"),
        "Mul": _as("*"),
        "Mod": _as("%"),
        "IntDiv": _as("div"),
        "BitwiseAnd": _as("&"),
        "BitwiseRightShift": lambda c: Op("div", c.args[0], folded(Op("power", Const(2), c.args[1]))),
        "BitwiseLeftShift": lambda c: Op("*", c.args[0], folded(Op("power", Const(2), c.args[1]))),
        "Pow": _as("power"),
        "SafeDivide": lambda c: _unless_zero(c, NULL),
        "Round": _as("round", "this", "decimals"),
        "Trunc": _as("truncate"),
        **{
            name: _as(name.lower())
            for name in ("Abs", "Sign", "Floor", "Ceil", "Sqrt", "Ln", "Exp", "Try", "MD5")
        },
        **{name: _as(name.lower(), "this") for name in ("Lower", "Upper", "Initcap", "Length", "Reverse")},
        **{name: _as(name.lower()) for name in ("Replace", "Split", "Contains")},
        "If": lambda c: choice(*c.args),
        "Coalesce": lambda c: first_present(*c.args),
        "Nullif": lambda c: choice(equal(*c.args), NULL, c.args[0]),
        "Nvl2": lambda c: choice(is_null(c.args[0]), c.args[2], c.args[1]),
        "DecodeCase": _decode,
        "EqualNull": _as("same"),
        "Greatest": _extreme("greatest", "max"),
        "Least": _extreme("least", "min"),
        "Concat DPipe ArrayConcat": _concat,
        "ConcatWs": lambda c: Op("join", Op("array", *c.args[1:]), c.args[0]),
        "Trim": _trim,
        "Pad": lambda c: Op(
            "rpad" if c.name == "rpad" or c.node.args.get("is_left") is False else "lpad", *c.args
        ),
        "Substring": _as("substring", "this", "start", "length"),
        "Left": lambda c: Op("substring", c.args[0], _ONE, c.args[1]),
        "Right": lambda c: Op("substring", c.args[0], folded(Op("-", _ZERO, c.args[1]))),
        "SplitPart": _as("split_part"),
        "StringToArray": _as("split"),
        "StrPosition": _as("position", "this", "substr"),
        "StartsWith": _as("starts_with"),
        "EndsWith": _as("ends_with"),
        "Like ILike": lambda c: Op("like", *c.args[:2], TRUE if c.name == "ilike" else FALSE),
        "RegexpLike RegexpFullMatch": _matches,
        "SimilarTo": _similar,
        "RegexpExtract": _found,
        "RegexpReplace": _as("replace_matches", "this", "expression", "replacement"),
        "CurrentDate CurrentTimestamp CurrentDatetime Localtimestamp": _now,
        "Date TsOrDsToDate DateFromParts": _conversion(Kind.DATE),
        "ConvertTimezone": lambda c: c.roles["timestamp"],
        "DateAdd TimestampAdd DatetimeAdd TsOrDsAdd TimeAdd": _shift(1),
        "DateSub TimestampSub DatetimeSub": _shift(-1),
        "AddMonths": _shift(1, "month"),
        "DateDiff TimestampDiff DatetimeDiff TsOrDsDiff": _difference,
        "DateTrunc TimestampTrunc DatetimeTrunc": lambda c: Op("start_of", c.this, c.unit),
        "LastDay": lambda c: Op("last_day", c.args[0], *map(date_part, c.args[1:])),
        "Extract": lambda c: _extract(c, c.args[1], c.args[0]),
        **{
            name: lambda c, name=name: _extract(c, c.args[0], Const(name))  # type: ignore[misc]
            for name in (
                "Year",
                "Quarter",
                "Month",
                "Week",
                "Day",
                "Hour",
                "Minute",
                "DayOfWeek",
                "DayOfMonth",
            )
        },
        "UnixToTime": lambda c: Op("from_epoch", c.args[0], _epoch_unit(c)),
        "TimeToUnix UnixSeconds UnixMillis UnixMicros": lambda c: Op(
            "between_times", c.args[0], Const(EPOCH), _epoch_unit(c)
        ),
        "TimeToStr": _as("format_time", "this", "format"),
        "StrToTime ParseDatetime": _as("parse_time", "this", "format"),
        "StrToDate": lambda c: cast(_as("parse_time", "this", "format")(c), Kind.DATE),
        "ParseJSON": lambda c: cast(c.args[0], Kind.JSON),
        "JSONExtract JSONBExtract": lambda c: path_of(*c.args),
        "JSONExtractScalar JSONBExtractScalar": _scalar,
        "JSONExtractArray": lambda c: Op("elements", path_of(*c.args)),
        "SortArray ArraySort ArrayDistinct": lambda c: c.args[0],  # true of the short arrays that are made
        "ArrayCompact": _as("present"),
        "Array": _as("array"),
        "ArraySize": lambda c: Op("size", c.args[0]),
        "ArrayContains": _as("has", "this", "expression"),
        "ArrayToString": lambda c: Op("join", *c.args[:2]),
    }
)
