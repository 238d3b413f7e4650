"""How Redshift writes SQL and finds names in it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from assay.sql.constructs import Clause, Construct
from assay.sql.dialect import Calls, CheckedSyntax, Guarantees
from assay.sql.problems import Code, UnsupportedSql
from assay.sql.types import SqlType
from assay.warehouses.redshift.grammar import GRAMMAR

if TYPE_CHECKING:
    from sqlglot import exp
    from sqlglot.tokenizer_core import Token

_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}


def _unescaped(escape: re.Match[str]) -> str:
    """A backslash before any other character is dropped."""
    code = escape[1] or "'"
    if code[0] not in "01234567":
        return _ESCAPED.get(code, code)
    if not 0 < int(code, 8) < 128:
        raise UnsupportedSql(f"The escape \\{code} in a string is not supported.")
    return chr(int(code, 8))


class RedshiftSyntax(CheckedSyntax):
    name = sqlglot_name = "redshift"
    guarantees = Guarantees(bad_values_raise=True, numbers_are_ordered=True)
    calls = Calls(greatest_skips_nulls=True, no_match_is_empty=True)
    grammar = GRAMMAR
    is_complete = False
    doubt = "is not known offline"
    sure_faults = frozenset({Code.BAD_VALUE, Code.OUT_OF_RANGE, Code.MISPLACED_CALL})
    refused_syntax = frozenset(
        {
            Construct.AGGREGATE_ONLY_IN_ORDER,
            Construct.ANY_OF_ARRAY,
            Construct.COLLATE,
            Construct.COMPLEX_RECURSIVE_STEP,
            Construct.DISTINCT_ON,
            Construct.FILTER,
            Construct.FRAMELESS_AGGREGATE,
            Construct.GROUPS_FRAME,
            Construct.LATERAL,
            Construct.PREFIXED_STRING,
            Construct.RANGE_FRAME,
            Construct.ROW_ORDER,
            Construct.SHORT_NAME_LIST,
            Construct.TRAILING_COMMA,
            Construct.TRY_CAST,
            Construct.UNORDERED_ROWS,
        }
    )
    flat_operators = frozenset({"~", "~*"})
    intervals_are_casts = has_array_paths = aliases_in_conditions = True
    marks_subscripts = False
    word_arguments = dict.fromkeys(("dateadd", "datediff", "date_part"), 0)
    star_modifiers = frozenset({"except"})
    aggregate_modifiers = frozenset({"NULLS", "DISTINCT", "WITHIN GROUP", "FIRST DISTINCT"})
    alias_clauses = frozenset({Clause.SELECT, Clause.WHERE})
    bare_keywords = frozenset(
        {"current_aws_account", "current_namespace", "current_schema", "current_user", "current_user_id"}
        | {"localtime", "localtimestamp", "session_user", "sysdate", "user"}
    )
    system_columns = r"ctid|oid|tableoid|[cx]min|[cx]max|(insert|delete)xid|\$(path|size|spectrum_oid)"
    reserves_system_columns = True

    def parse_type(self, text: str) -> SqlType:
        from assay.warehouses.redshift import types

        return types.parse_type(text)

    def fold(self, name: str) -> str:
        return name.lower()

    def string_text(self, written: str) -> str | None:
        if not written.startswith("'"):
            return None
        return re.sub(r"''|\\([0-7]{1,3}|.)", _unescaped, written[1:-1], flags=re.DOTALL)

    def correct_tokens(self, tokens: list[Token], sql: str) -> None:
        from assay.warehouses.redshift.corrections import correct_calls

        correct_calls(tokens)

    def correct_tree(self, tree: exp.Expr) -> None:
        from assay.warehouses.redshift.corrections import correct_paths

        correct_paths(tree)
