"""The settings, variables and functions that a script leaves in its session."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from assay.sql.preamble.functions import Function, read_function
from assay.sql.preamble.text import FLAGS, Text, text_of

# How a query reads a variable: by its bare name, as $name, or as getvariable('name').
VariableForm: TypeAlias = Literal["", "name", "dollar", "call"]
ZONE = "timezone"
_NAME = r"[\w.@'$-]+"
_CONTROL = r"(?:\w+\s*:\s*)?(?:if|elseif|else|while|loop|for|repeat|case|when|exception)\b"
_DECLARE = r"declare\s+(?:or\s+replace\s+)?(?:var(?:iable)?\s+)?"
_DYNAMIC = r"(?:do|execute|exec)\b.*"
# In text that cannot be read statement by statement. An UPDATE's SET follows a name, and Jinja's a brace.
_LOOSE_SETTING = re.compile(
    r"""(?:^|[;'"$]|%}|\b(?:begin|then|else|session))\s*(?:set|pragma)\s+(?:(?:session|local|global)\s+)?"""
    r"""(time\s+zone|[\w.@]+)|\bset_config\s*\(\s*'+([\w.]+)""",
    FLAGS,
)


@dataclass(frozen=True, slots=True)
class Setting:
    name: str  # in lower case
    value: str | None  # None if it is not a constant, and empty for the default
    is_global: bool = False
    is_guess: bool = False  # it was found in text that may not be a statement at all


@dataclass(frozen=True, slots=True)
class Variable:
    name: str  # in lower case
    value: Text | None  # None if only running the script would tell
    type: str | None = None  # None keeps the type that it was declared with


Effect: TypeAlias = Setting | Variable | Function


def effects_of(script: str, form: VariableForm, escapes_with_backslash: bool) -> Iterator[Effect]:
    is_conditional = False
    for statement in text_of(script, escapes_with_backslash).split(";", brackets=""):
        if is_control := statement.match(_CONTROL + r"(?:.*?\b((?:set|execute)\b.*)|.*)"):
            is_conditional = True
        (statement,) = is_control or statement.match(r"begin\s+(.*)") or [statement]
        for effect in _effects(statement, form, escapes_with_backslash):
            if is_conditional and not isinstance(effect, Function):
                yield type(effect)(effect.name, None)
            else:
                yield effect


@lru_cache(maxsize=64)
def possible_effects(text: str) -> list[Effect]:
    """Of a template or a procedure's body, whose values are not known."""
    settings = (
        Setting(_setting_name(m[1] or m[2]), None, is_guess=True) for m in _LOOSE_SETTING.finditer(text)
    )
    declared = re.findall(rf"\b(?:{_DECLARE}|set\s+var(?:iable)?\s+)(\w+)", text, FLAGS)
    return [*settings, *(Variable(name.lower(), None, "") for name in declared)]


def _effects(statement: Text, form: VariableForm, escapes: bool) -> Iterator[Effect]:
    if function := read_function(statement, escapes):
        yield function
    elif parts := statement.match(_DECLARE + r"([\w']+(?:\s*,\s*[\w']+)*)(.*?)(?:(?:\bdefault\b|=)(.*))?"):
        names, type_, value = parts
        for name in names.split(",") if form == "name" else ():
            yield Variable(name.unquoted.lower(), value or Text("null", "null"), type_.sql)
    elif parts := statement.match(r"set\s+(?:var(?:iable)?\s*)?(\([^)]*\))\s*=(.*)"):
        listed = list(parts[0].bracketed()[0].split(","))
        values = list(parts[1].bracketed()[0].split(","))
        is_plain = len(values) == len(listed) and not values[0].has(r"^(select|with)\b")
        reads_own = any(parts[1].has(rf"\b{re.escape(name.sql)}\b") for name in listed)
        for place, name in enumerate(listed):
            yield Variable(name.unquoted.lower(), values[place] if is_plain and not reads_own else None)
    elif parts := statement.match(r"set\s+var(?:iable)?\s+(.*)"):
        for assignment in parts[0].split(","):
            if pair := assignment.match(rf"({_NAME})\s*(?:=|\bto\b)(.*)"):
                yield Variable(pair[0].unquoted.lower().rpartition(".")[2], pair[1])
    elif parts := statement.match(r"(?:reset|drop\s+temporary)\s+variable\s+(\S+)"):
        yield Variable(parts[0].unquoted.lower(), None)
    elif form in ("name", "dollar") and (parts := statement.match(r"set\s+(\w+)\s*=(.*)")):
        yield Variable(parts[0].sql.lower(), parts[1])
    elif statement.fits(_DYNAMIC):
        yield from (effect for effect in possible_effects(statement.sql) if isinstance(effect, Setting))
        for names in statement.match(r".*\binto\s+(\w+(?:\s*,\s*\w+)*).*") or ():
            yield from (Variable(name.sql.lower(), None) for name in names.split(","))
    else:
        yield from _settings(statement)


def _settings(statement: Text) -> Iterator[Setting]:
    if parts := statement.match(r"alter\s+session\s+set\s+(.*)"):
        for pair in re.finditer(r"(\w+)\s*=\s*('+|[^\s,]+)", parts[0].mask):
            yield _setting(pair[1], parts[0][slice(*pair.span(2))])
    elif parts := statement.match(
        r"(?:alter\s+session\s+unset|reset(?:\s+(?:session|local|global))?)\s+(.*)"
    ):
        yield from (Setting(_setting_name(name.unquoted), "") for name in parts[0].split(","))
    elif parts := statement.match(
        rf"(?:set|pragma)\s+(?:(session|local|global)\s+)?(time\s+zone|{_NAME})\s*(?:=|\bto\b)?(.*)"
    ):
        if parts[2]:
            yield _setting(parts[1].unquoted, parts[2], parts[0].sql.lower() == "global")
    elif statement.fits(r"alter\s+(?:user|role|database|account|system|project)\b.*\bset\b.*time_?\s*zone.*"):
        yield Setting(ZONE, None)  # for the sessions that start later
    elif statement.fits(r"select\b.*"):
        for call in re.finditer(r"\bset_config\s*(?=\()", statement.mask, FLAGS):
            if len(arguments := list(statement[call.end() :].bracketed()[0].split(","))) > 1:
                yield _setting(arguments[0].unquoted, arguments[1])


def _setting(name: str, value: Text, is_global: bool = False) -> Setting:
    if value.fits("default|local"):
        return Setting(_setting_name(name), "", is_global)
    is_constant = value.is_quoted or value.fits(r"[\w./+:, -]+")
    return Setting(_setting_name(name), value.unquoted if is_constant else None, is_global)


def _setting_name(written: str) -> str:
    name = re.sub(r"\s+", "", written.lower())
    return ZONE if name in ("@@time_zone", "spark.sql.session.timezone") else name
