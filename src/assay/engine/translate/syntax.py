"""Finds sure mistakes that sqlglot would pass over, or could not tell from syntax that it lacks."""

from __future__ import annotations

from itertools import pairwise, zip_longest

from sqlglot.tokenizer_core import Token, TokenType

from assay.engine.base import SqlError, UnsupportedSql
from assay.engine.translate.dialect import TranslatedDialect

_JOIN_WORDS = frozenset({TokenType.LEFT, TokenType.RIGHT, TokenType.FULL, TokenType.INNER, TokenType.OUTER})
_AFTER_LIST = frozenset({TokenType.FROM, TokenType.R_PAREN, TokenType.COMMA, TokenType.WHERE})
_CLAUSE_ORDER = {
    TokenType.JOIN: 1,
    TokenType.WHERE: 2,
    TokenType.GROUP_BY: 3,
    TokenType.HAVING: 4,
    TokenType.ORDER_BY: 5,
    TokenType.LIMIT: 6,
}
_STARTS_QUERY = frozenset({TokenType.SELECT, TokenType.SEMICOLON})


def check_syntax(tokens: list[Token], sql: str, dialect: TranslatedDialect) -> None:
    _check_tokens(tokens, dialect)
    _check_joins(tokens, dialect)
    _check_clause_order(tokens, dialect)
    _check_literals(tokens, dialect)
    if "A backslash in a string" in dialect.refused_syntax:
        for token in tokens:
            if "\\" in sql[token.start : token.end + 1]:
                raise UnsupportedSql(
                    f"A backslash in a string is not supported for {dialect.name}.", token.start
                )


def _check_literals(tokens: list[Token], dialect: TranslatedDialect) -> None:
    for before, token in pairwise(tokens):
        kinds = before.token_type, token.token_type
        if kinds == (TokenType.NUMBER, TokenType.VAR) and before.end + 1 == token.start:
            # sqlglot would read 1_000 as 1 with an alias.
            raise UnsupportedSql(f"The number {before.text}{token.text} is not supported.", before.start)
        if before.token_type is TokenType.NOT and token.token_type in (TokenType.LIKE, TokenType.ILIKE):
            following = next((later for later in tokens if later.start > token.start), token)
            if (
                following.token_type in (TokenType.ANY, TokenType.ALL)
                and "NOT LIKE ANY" in dialect.refused_syntax
            ):
                raise UnsupportedSql(f"NOT LIKE {following.text.upper()} is not supported.", before.start)
        if kinds == (TokenType.INTERVAL, TokenType.NUMBER) and dialect.intervals_are_casts:
            raise SqlError("Syntax error: put the interval in quotes.", token.start)
    for limit, comma in zip(tokens, tokens[2:], strict=False):
        if (limit.token_type, comma.token_type) == (TokenType.LIMIT, TokenType.COMMA):
            raise dialect.refusal(
                "Syntax error: write LIMIT and OFFSET, not LIMIT with a comma.", limit.start
            )


def _check_clause_order(tokens: list[Token], dialect: TranslatedDialect) -> None:
    reached = [0]  # the last clause at each depth of brackets
    names = {
        b.start
        for a, b in pairwise(tokens)
        if a.token_type in (TokenType.DOT, TokenType.COLON, TokenType.ALIAS)
    }
    for before, token in pairwise(tokens):
        kind = token.token_type
        if before.token_type is TokenType.L_PAREN:
            reached.append(0)
        if kind is TokenType.R_PAREN:
            reached.pop()
        elif kind in _STARTS_QUERY:
            reached[-1] = 0
        elif kind is TokenType.COMMA and before.token_type in (
            TokenType.SELECT,
            TokenType.L_PAREN,
            *_CLAUSE_ORDER,
        ):
            if before.start not in names:
                raise SqlError("Syntax error: nothing comes before this comma.", token.start)
        elif kind in _CLAUSE_ORDER and token.start not in names:
            if _CLAUSE_ORDER[kind] < reached[-1]:
                raise dialect.refusal(f"Syntax error: {token.text.upper()} comes too late.", token.start)
            reached[-1] = _CLAUSE_ORDER[kind]


def _check_tokens(tokens: list[Token], dialect: TranslatedDialect) -> None:
    opened: list[int] = []
    for index, (token, following) in enumerate(zip(tokens, [*tokens[1:], None], strict=False)):
        kind = token.token_type
        if kind is TokenType.DCOLON and "::" in dialect.refused_syntax:
            raise dialect.refusal("Syntax error: there is no operator ::. Use CAST.", token.start)
        if kind is TokenType.L_PAREN:
            opened.append(index)
        elif kind is TokenType.R_PAREN:
            if not opened:
                raise SqlError("Syntax error: this bracket closes nothing.", token.start)
            opened.pop()
        elif kind is TokenType.COMMA and (following is None or following.token_type in _AFTER_LIST):
            before_from = following is not None and following.token_type is TokenType.FROM
            if not before_from or "trailing comma" in dialect.refused_syntax:
                raise dialect.refusal("Syntax error: nothing follows this comma.", token.start)
        elif following is not None and following.text.lower() in dialect.foreign_types:
            in_cast = bool(opened) and tokens[opened[-1] - 1].text.upper() == "CAST"
            if kind is TokenType.DCOLON or (kind is TokenType.ALIAS and in_cast):
                raise dialect.refusal(f"The type '{following.text}' does not exist.", following.start)
        elif token.text in ("==", "<=>", "??") and token.end - token.start + 1 == len(token.text):
            raise dialect.refusal(f"There is no operator {token.text}.", token.start)
    if opened:
        raise SqlError("Syntax error: this bracket is never closed.", tokens[opened[-1]].start)


def _may_be_array(tokens: list[Token], start: int) -> bool:
    """UNNEST, or a path from a name that is no dataset, because it also stands with no dot after it."""
    kinds = [token.token_type for token in tokens[start : start + 2]]
    if kinds[1:] != [TokenType.DOT]:
        return kinds[:1] == [TokenType.UNNEST]
    name = tokens[start].text.lower()
    return any(
        token.text.lower().rpartition(".")[2] == name
        and (after is None or after.token_type is not TokenType.DOT)
        for token, after in zip_longest(tokens, tokens[1:])
    )


def _check_joins(tokens: list[Token], dialect: TranslatedDialect) -> None:
    """sqlglot reads a JOIN that has no condition as a comma."""
    waiting: list[Token] = []
    before: set[TokenType] = set()
    if dialect.joins_without_condition == "any":
        return
    for index, token in enumerate(tokens):
        kind = token.token_type
        if kind is TokenType.JOIN and before.isdisjoint((TokenType.CROSS, TokenType.NATURAL)):
            if not (dialect.joins_without_condition == "lateral" and _may_be_array(tokens, index + 1)):
                waiting.append(token)
        elif kind in (TokenType.ON, TokenType.USING) and waiting and TokenType.DISTINCT not in before:
            waiting.pop()
        before = before | {kind} if kind in _JOIN_WORDS else {kind}
    if waiting:
        raise dialect.refusal("Syntax error: this JOIN needs ON or USING.", waiting[0].start)
