"""Reads CREATE FUNCTION and CREATE MACRO into a signature and an expression, as assay.yml gives them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from assay.sql.preamble.text import Text, text_of

_START = r"create\s+(?:or\s+replace\s+)?(?:(?:temp|temporary|secure)\s+)*(?:function|macro)\s+"
_OPTION = (
    r"language|as|return|returns|immutable|stable|volatile|strict|called|parallel|deterministic|not|null|"
    r"comment|options|memoizable|security|cost|contains|reads|leakproof|set"
)
BARE_NAME = r"(?<![\w.$@])\$?\w+(?![\w$]|\s*\()"


@dataclass(frozen=True, slots=True)
class Function:
    name: str  # as written, with its schema
    parameters: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    body: str | None = None  # None if it is not one SQL expression


def read_function(statement: Text, escapes: bool) -> Function | None:
    if not (parts := statement.match(_START + r"(?:if\s+not\s+exists\s+)?([\w.'$-]+)\s*(\(.*)")):
        return None
    name, (listed, rest) = parts[0].sql, parts[1].bracketed()
    declared = [each.match(r"(?:in\s+)?(\w+)(.*)") for each in listed.split(",", "()[]<>")]
    body, options = _body(rest, escapes)
    if (
        body is None
        or None in declared
        or listed.has(r"=|\b(default|out|inout|variadic)\b")
        or options.has(r"\blanguage\s+(?!sql\b)|\breturns\s+(table|setof|trigger)\b|\bset\b")
    ):
        return Function(name)
    names, types = (tuple(each[part].sql.lower() for each in declared if each) for part in (0, 1))
    if body.has(r"\$\d") and not all(types):  # the parameters have only types
        names, types = tuple(f"p{n}" for n in range(len(names))), tuple(p.sql for p in listed.split(","))
    typed = {
        written: _cast(parameter, type_, escapes)
        for place, (parameter, type_) in enumerate(zip(names, types, strict=True), 1)
        for written in (parameter, f"${place}")
    }
    sql = body.replaced(rf"(?<!\bas )(?<!::){BARE_NAME}", lambda word: typed.get(word.lower()))
    if options.has(r"\bstrict\b|\breturns\s+null\s+on\b") and names:
        sql = f"case when {' and '.join(f'{each} is not null' for each in names)} then ({sql}) end"
    returned = options.match(rf".*?\breturns\s+(?!null\b)(.*?)(?:\s(?:{_OPTION})\b.*)?")
    return Function(name, names, types, _cast(f"({sql})", returned[0].sql if returned else "", escapes))


def _cast(sql: str, type_: str, keeps_size: bool) -> str:
    type_ = (
        type_ if keeps_size else re.sub(r"\([\d\s,]*\)", "", type_)
    )  # Postgres drops a length or scale here
    return (
        sql if re.fullmatch(r"(any\s*(type|element))?", type_, re.IGNORECASE) else f"cast({sql} as {type_})"
    )


def _body(rest: Text, escapes: bool) -> tuple[Text | None, Text]:
    """The expression, and the words around it."""
    if not (parts := rest.match(r"(.*?)\b(?:as|return)\b(.*)")):
        return None, rest
    options, body = parts
    if options and (quoted := body.match(r"('+)(.*)")) and rest.fits(r".*?\bas\s*'.*"):
        options = text_of(f"{options.sql} {quoted[1].sql}", escapes)
        body = text_of(quoted[0].unquoted, escapes)
    elif (wrapped := body.match(r"(\(.*\))\s*options\s*\(.*")) is not None:
        body = wrapped[0]
    statements = list(body.split(";"))
    if len(statements) != 1 or statements[0].has(r"^(table|begin)\b"):
        return None, options
    if (selected := statements[0].match(r"select\b(.*)")) and not selected[0].has(r"\b(from|as|where)\b"):
        return selected[0], options
    return statements[0], options
