"""Chooses the overload that a call means, and emits it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from assay.engine.translate import zones
from assay.engine.translate.binder import Binder
from assay.engine.translate.catalog import Overload, Role
from assay.engine.translate.eager import with_every_argument
from assay.engine.translate.typed import ABSENT, NULL, Typed
from assay.engine.translate.uncomputed import uncomputed
from assay.engine.translate.wire import constant, storage
from assay.engine.user_functions import HOW_TO_SUPPLY
from assay.sql.problems import Code, SqlError, UnsupportedSql
from assay.sql.types import INSTANTS, NUMBERS, UNKNOWN, Kind, SqlType

_Candidate = tuple[Overload, tuple[str, ...]]
_MOST_SUMMED_DIGITS = 30  # a HUGEINT holds the sum of a hundred million such numbers
_GENERIC = ("any", "T", "T[]")
_PLACEHOLDER = re.compile(r"\{(\w+)(?::([^}]*))?\}|<<|>>")


@dataclass(frozen=True, slots=True)
class Clauses:
    """What an aggregate or window call has besides its arguments."""

    distinct: str = ""
    order: str = ""
    tail: str = ""


@dataclass(frozen=True, slots=True)
class Call:
    overload: Overload
    args: list[Typed]
    result: SqlType
    is_null: bool = False


_NO_CLAUSES = Clauses()


def declared(binder: Binder, name: str) -> list[Overload]:
    overloads = binder.dialect.functions.overloads.get(name)
    if not overloads:
        what = f"function {name}()" if name[:1].isalpha() else f"operator {name}"
        remedy = f" {HOW_TO_SUPPLY}" if name[:1].isalpha() else ""
        message = f"The {what} is not supported for {binder.dialect.name}.{remedy}"
        raise UnsupportedSql(message, code=Code.UNKNOWN_FUNCTION, name=name)
    return overloads


def apply(binder: Binder, name: str, *args: Typed) -> Typed:
    return emit(binder, resolve(binder, name, args))


def resolve(binder: Binder, name: str, args: Sequence[Typed]) -> Call:
    sized = [(o, p) for o in declared(binder, name) if (p := o.parameters_for(len(args))) is not None]
    if not sized:
        raise UnsupportedSql(f"{name} with {len(args)} arguments is not supported.")
    fitting = (
        [(o, p) for o, p in sized if all(_fits(binder, *pair) for pair in zip(args, p, strict=True))]
        if binder.dialect.call_cost is None
        else _by_cost(binder, args, sized)
    )
    if not fitting:
        what = "function" if name[:1].isalpha() else "operator"
        types = ", ".join(arg.type.name for arg in args)
        raise binder.dialect.refusal(
            f"There is no {what} {name} for the types ({types}).", code=Code.TYPE_MISMATCH, name=name
        )
    is_chosen = len(fitting) == 1 or binder.dialect.call_cost is not None
    best = fitting[:1] if is_chosen else _narrowed(binder, name, args, list(fitting))
    absent = any(arg.is_absent for arg in args)
    if len(best) > 1 and not absent:
        raise binder.dialect.refusal(
            f"The call of {name} is ambiguous. Cast its arguments.", code=Code.TYPE_MISMATCH
        )
    overload, parameters = best[0]
    makes_null = overload.strict and overload.role is not Role.WINDOW
    if absent and makes_null and overload.role is Role.SCALAR:
        results = {o.result for o, _ in fitting}
        known = binder.dialect.families.get(overload.result, UNKNOWN) if len(results) == 1 else UNKNOWN
        return Call(overload, list(args), known, is_null=True)
    call = _converted(binder, overload, parameters, args)
    if absent and makes_null and len({o.result for o, _ in fitting}) > 1 and overload.role is not Role.ROWS:
        return Call(overload, call.args, UNKNOWN, is_null=True)
    return call


def _by_cost(binder: Binder, args: Sequence[Typed], candidates: list[_Candidate]) -> list[_Candidate]:
    assert binder.dialect.call_cost is not None
    costs = [binder.dialect.call_cost(args, parameters) for _, parameters in candidates]
    ranked = sorted((cost, index) for index, cost in enumerate(costs) if cost is not None)
    if not ranked:
        for arg in args:
            if arg.type.kind is not Kind.UNKNOWN:
                binder.family(arg.type)  # a type that nothing is known of is unsupported, not wrong
    return [candidates[index] for _, index in ranked]


def _fits(binder: Binder, arg: Typed, parameter: str) -> bool:
    if arg.type.kind is Kind.UNKNOWN or parameter in ("any", "T"):
        return True
    if arg.type.element == UNKNOWN and parameter.endswith("[]"):
        return True
    family = binder.family(arg.type)
    return family.endswith("[]") if parameter == "T[]" else binder.converts(family, parameter)


def _narrowed(binder: Binder, name: str, args: Sequence[Typed], left: list[_Candidate]) -> list[_Candidate]:
    """Prefers exact types, then preferred types, then for an untyped literal text."""
    dialect = binder.dialect
    given = [None if arg.type.kind is Kind.UNKNOWN else dialect.family(arg.type) or "?" for arg in args]
    known = {family for family in given if family}

    def keep_best(score: Callable[[tuple[str, ...]], int]) -> None:
        top = max(score(parameters) for _, parameters in left)
        left[:] = [candidate for candidate in left if score(candidate[1]) == top]

    def category(family: str | None) -> object:
        kind = dialect.families[family].kind if family in dialect.families and family else None
        return NUMBERS if kind in NUMBERS else INSTANTS if kind in INSTANTS else kind

    if len(known) == 1 and len(args) == 2 and not name[:1].isalpha():
        same = {"T[]" if family.endswith("[]") else family for family in known}
        keep_best(lambda parameters: set(parameters) == same)
    keep_best(lambda parameters: sum(p == g for p, g in zip(parameters, given, strict=True)))
    keep_best(
        lambda parameters: sum(
            p == g or (p in dialect.preferred_families and category(p) == category(g))
            for p, g in zip(parameters, given, strict=True)
            if g
        )
    )
    for index in [index for index, family in enumerate(given) if family is None]:
        offered = {parameters[index] for _, parameters in left}
        if "text" in offered:
            left[:] = [candidate for candidate in left if candidate[1][index] == "text"]
        elif len({category(p) for p in offered}) == 1 and offered & dialect.preferred_families:
            left[:] = [candidate for candidate in left if candidate[1][index] in dialect.preferred_families]
    keep_best(lambda parameters: -sum(p in _GENERIC for p in parameters))
    if len(known) == 1 and None in given:
        (family,) = known
        keep_best(lambda parameters: all(binder.converts(family, p) for p in parameters))
    return left


def _element_of(array: Typed) -> Typed:
    if array.type.element:
        return Typed("", array.type.element)
    return ABSENT if array.is_absent else NULL


def _converted(binder: Binder, overload: Overload, parameters: Sequence[str], args: Sequence[Typed]) -> Call:
    dialect = binder.dialect
    pairs = list(zip(parameters, args, strict=True))
    samples = [arg if p == "T" else _element_of(arg) for p, arg in pairs if p in ("T", "T[]")]
    element = binder.common_type(samples) if samples else UNKNOWN
    if dialect.family(element):
        element = binder.plain(element)

    def named(family: str) -> SqlType:
        if family.endswith("[]"):
            return dialect.array_of(named(family[:-2]))
        return element if family in ("T", "any") else dialect.families[family]

    converted = [a if p == "any" else binder.cast(a, named(p)) for p, a in pairs]
    return Call(overload, converted, named(overload.result))


def emit(binder: Binder, call: Call, clauses: Clauses = _NO_CLAUSES) -> Typed:
    def written(args: Sequence[Typed]) -> Typed:
        return _emitted(binder, replace(call, args=list(args)), clauses)

    if call.is_null:
        return written(call.args)
    zoned = zones.ZonedCall(binder, call.overload.name, call.args, call.result, written)
    return zones.call(zoned, call.overload.parameters_for(len(call.args)) or ("any",) * len(call.args))


def _emitted(binder: Binder, call: Call, clauses: Clauses) -> Typed:
    overload, args, result = call.overload, call.args, call.result

    def finished(sql: str) -> str:
        is_strict_scalar = overload.strict and overload.role is Role.SCALAR
        return with_every_argument(binder, sql, args) if is_strict_scalar else sql

    if call.is_null:
        return Typed(finished(constant(None, result)), result)
    if overload.known:
        rows = "" if overload.role in (Role.SCALAR, Role.ROWS) else filled(binder, "count<<1>>", [], clauses)
        return uncomputed(binder, overload, args, result, rows)
    if overload.template is not None:
        sql = filled(binder, overload.template, args, clauses)
    elif overload.builder is not None:
        built = overload.builder(
            binder, *args, *([] if overload.role in (Role.SCALAR, Role.ROWS) else [clauses])
        )
        if isinstance(built, Typed):
            return replace(built, sql=finished(built.sql))
        sql = built
    else:
        assert overload.python is not None
        if overload.role in (Role.AGGREGATE, Role.ORDERED_SET):
            collect = summands if overload.only_adds else collected
            args = [collect(binder, arg, clauses) for arg in args]
        return Typed(binder.python(overload.python, args, result, overload.strict), result)
    return Typed(finished(f"CAST({sql} AS {storage(result)})"), result)


def collected(binder: Binder, value: Typed, clauses: Clauses) -> Typed:
    """An array of the value in each row of the group or frame."""
    return Typed(filled(binder, "list<<{0}>>", [value], clauses), binder.dialect.array_of(value.type))


def summands(binder: Binder, value: Typed, clauses: Clauses) -> Typed:
    """A short array of decimals with the sum and scale of `collected`, which over a frame costs n squared.

    The digits on each side of the point are added as integers. Only a value with too many is listed itself.
    """
    if " OVER " not in clauses.tail or clauses.distinct or storage(value.type) != "VARCHAR":
        return collected(binder, value, clauses)

    def over(function: str, sql: str, *more: str) -> str:
        return f"{function}({', '.join([sql, *more])}){clauses.tail}"

    text, most = value.sql, _MOST_SUMMED_DIGITS
    fits = f"regexp_full_match({text}, '-?[0-9]{{1,{most}}}([.][0-9]{{1,{most}}})?')"
    whole, fraction = (f"CASE WHEN {fits} THEN split_part({text}, '.', {part}) END" for part in (1, 2))
    sign = f"CASE WHEN starts_with({text}, '-') THEN -1 ELSE 1 END"
    scale = f"CAST({over('max', f'length({fraction})')} AS INTEGER)"
    units = over("sum", f"CAST(rpad({fraction}, {most}, '0') AS HUGEINT) * {sign}")
    parts = (
        f"CAST({over('sum', f'CAST({whole} AS HUGEINT)')} AS VARCHAR)",
        f"({units} // CAST('1' || repeat('0', {most} - {scale}) AS HUGEINT)) || 'e-' || {scale}",
    )
    others = over("string_agg", f"CASE WHEN NOT {fits} THEN {text} END", "','")
    sql = f"list_concat([{', '.join(parts)}], string_split({others}, ','))"
    return Typed(sql, binder.dialect.array_of(value.type))


def filled(binder: Binder, template: str, args: Sequence[Typed], clauses: Clauses = _NO_CLAUSES) -> str:
    def fill(match: re.Match[str]) -> str:
        word = match[1]
        if word is None:
            return f"({clauses.distinct}" if match[0] == "<<" else f"{clauses.order}){clauses.tail}"
        if word == "all":
            return ", ".join(arg.sql for arg in args)
        if word in ("error", "unsupported"):
            problem = (SqlError if word == "error" else UnsupportedSql)(match[2])
            return binder.failure(problem, *[arg.sql for arg in args])
        return binder.key(args[int(word[3:])], ordered=True) if word[0] == "k" else args[int(word)].sql

    return _PLACEHOLDER.sub(fill, template)
