"""Reads expressions as terms, and conditions as formulas. What it does not know may have any value."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable

from assay.adequacy.sites import Choice, Site, choosing
from assay.adequacy.unreachable.logic import SIGNS, TooHard, all_of, any_of, flag, negated
from assay.adequacy.unreachable.terms import (
    NULL,
    Constant,
    Term,
    Truth,
    Unknown,
    compared,
    either,
    is_null,
    may_cast_to_null,
    unknown,
)
from assay.sql.order.parts import column_in, has_grouping_sets
from assay.sql.outline.clauses import Select, is_query
from assay.sql.outline.elements import Element, Phrase, flattened, names_in, split, until, words_of

_SAME_SIGNS = {"!=": "<>", "==": "="}
_PREDICATES = frozenset(
    {*SIGNS, *_SAME_SIGNS, "<=>", "AND", "OR", "XOR", "NOT", "IS", "IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE"}
    | {"REGEXP", "SIMILAR TO", "ISNULL", "NOTNULL", "ANY", "ALL", "SOME", "COLLATE", "~", "~*"}
)
_VOLATILE = re.compile(r".*(rand|uuid|nextval|clock_timestamp).*|uniform|normal|seq\d")
_RANKS = frozenset({"ROW_NUMBER", "RANK", "DENSE_RANK", "NTILE"})
_KEEP_VALUES = frozenset(
    {"LOWER", "UPPER", "TRIM", "MD5", "TO_HEX", "LENGTH", "CONCAT", "REPLACE"}
    | {"ABS", "ROUND", "DATE", "DATE_TRUNC"}
)
# These are NULL only if every row of the group or frame is.
_OF_ANY_VALUE = frozenset({"MIN", "MAX", "SUM", "AVG", "BOOL_OR", "BOOLOR_AGG", "LOGICAL_OR"})
_TEXT_TYPES = frozenset({"string", "text", "varchar"})
_WORDS = {"NULL": NULL, "TRUE": Constant(1.0), "FALSE": Constant(0.0)}
_MOST_DIGITS = 15  # that a float tells apart


class Reader:
    """For the expressions of one select, on one row."""

    def __init__(
        self,
        select: Select,
        place: Hashable,
        column: Callable[[Phrase], Term | None],
        is_fixed: Callable[[Element], bool],
        meaning: Callable[[Element], Hashable],
    ) -> None:
        self._select, self._place, self._column = select, place, column
        self._is_fixed, self._meaning = is_fixed, meaning
        self._sure = select.query.syntax.guarantees
        self._is_lenient = not self._sure.bad_values_raise
        self._terms: dict[tuple[Element, Element], Term] = {}

    def truth(self, phrase: Phrase) -> Truth:
        return self._predicate(phrase) or self._compare(self.term(phrase), "<>", Constant(0.0))

    def tests(self, choice: Choice) -> list[Truth]:
        if choice.is_fallback:
            return [(negated(null), null) for null in map(is_null, map(self.term, choice.tests))]
        if choice.subject:
            return [self._compare(self.term(choice.subject), "=", self.term(test)) for test in choice.tests]
        return list(map(self.truth, choice.tests))

    def term(self, phrase: Phrase) -> Term:
        if not phrase:
            return NULL
        if (key := (phrase[0], phrase[-1])) not in self._terms:
            try:
                self._terms[key] = self._term(phrase) or self._opaque(phrase)
            except TooHard:
                self._terms[key] = self._opaque(phrase)
        return self._terms[key]

    def _compare(self, left: Term, sign: str, right: Term) -> Truth:
        return compared(left, sign, right, has_nan=not self._sure.numbers_are_ordered)

    def _predicate(self, phrase: Phrase) -> Truth | None:
        words = words_of(phrase)
        if len(phrase) == 1 and _is_one_value(phrase[0]):
            return self._predicate(phrase[0].inner)
        if "XOR" in words:
            return None
        for word, if_true, if_false in (("OR", any_of, all_of), ("AND", all_of, any_of)):
            if len(parts := split(phrase, (word,))) > 1:
                trues, falses = zip(*map(self.truth, parts), strict=True)
                return if_true(*trues), if_false(*falses)
        if words[:1] == ["NOT"] and phrase[1:]:
            return self.truth(phrase[1:])[::-1]
        subject = until(phrase, _PREDICATES)
        if not subject or not (rest := phrase[len(subject) :]):
            return None
        at = int(words_of(rest[:2]) == ["IS", "NOT"]) if rest[0].word != "NOT" else 0
        is_negated = rest[at].word == "NOT"
        truth = self._test(subject, [*rest[:at], *rest[at + 1 :]] if is_negated else rest)
        return truth[::-1] if truth and is_negated else truth

    def _test(self, subject: Phrase, rest: Phrase) -> Truth | None:
        if len(rest) < 2:
            return None
        word, operand, left = _SAME_SIGNS.get(rest[0].word, rest[0].word), rest[1:], self.term(subject)
        if any(each.word == "(" and len(split(each.inner, (",",))) > 1 for each in subject[:1]):
            return None  # a row of values may be partly NULL
        if word == "IS" and words_of(operand) in (["NULL"], ["TRUE"], ["FALSE"]):
            is_so = (
                is_null(left)
                if operand[0].word == "NULL"
                else self.truth(subject)[operand[0].word == "FALSE"]
            )
            return is_so, negated(is_so)
        if word == "IN" and words_of(operand) == ["("] and not is_query(operand[0]):
            listed = [self._compare(left, "=", self.term(each)) for each in split(operand[0].inner, (",",))]
            return any_of(*(true for true, _ in listed)), all_of(*(false for _, false in listed))
        ends = split(operand, ("AND",))
        if any(not _PREDICATES.isdisjoint(words_of(end)) or end[0].word == "SYMMETRIC" for end in ends):
            return None
        if word == "BETWEEN" and len(ends) == 2:
            low, high = (
                self._compare(left, ">=", self.term(ends[0])),
                self._compare(left, "<=", self.term(ends[1])),
            )
            return all_of(low[0], high[0]), any_of(low[1], high[1])
        if word in ("LIKE", "ILIKE") and len(operand) == 1 and operand[0].literal:
            matches = flag(self._key([*subject, *rest]))
            is_no_text = all_of(may_cast_to_null(left), flag(self._key(subject), "is no text"))
            sure = negated(any_of(is_null(left), is_no_text))
            return all_of(sure, matches), all_of(sure, negated(matches))
        if word not in SIGNS:
            return None
        true, false = self._compare(left, word, self.term(operand))
        if self._is_lenient:  # text that is no number compares as NULL
            casts = flag(self._key([*subject, *rest]), "casts")
            return (
                (true, false) if isinstance(left, Constant) else (all_of(true, casts), all_of(false, casts))
            )
        return true, false

    def _term(self, phrase: Phrase) -> Term | None:
        first, words, text = phrase[0], words_of(phrase), self._select.query.text(phrase)
        if (len(phrase) == 1 and (first.literal or first.word in _WORDS)) or re.fullmatch(r"-[\d.]+", text):
            return self._literal(phrase, text)
        if len(phrase) == 1 and _is_one_value(first):
            return self.term(first.inner)
        if column_in(phrase):
            return self._column(phrase)
        if not _PREDICATES.isdisjoint(words):
            truth = self._predicate(phrase)
            return truth and either(truth[0], Constant(1.0), either(truth[1], Constant(0.0), NULL))
        is_call = words[1:2] == ["("]
        if len(phrase) == 1 + is_call and (
            choice := choosing(Site(self._select, "", phrase, int(is_call), None))
        ):
            term = self.term(choice.results[-1])
            for (true, _), result in reversed(list(zip(self.tests(choice), choice.results, strict=False))):
                term = either(true, self.term(result), term)
            return term
        if len(parts := split(phrase, ("||",) if self._is_lenient else ("+", "-", "*", "||"))) > 1:
            return self._made_of(phrase, parts)
        if is_call and (called := self._call(phrase)):
            return called
        if words[-2:-1] == ["::"] and self._keeps_values(phrase[-1]):
            return self._made_of(phrase, [phrase[:-2]])
        return None

    def _literal(self, phrase: Phrase, text: str) -> Term | None:
        if not self._is_fixed(phrase[-1]):  # a template wrote it, and may write another
            is_word = phrase[0].word == "NULL"
            return None if is_word else Unknown((self._place, phrase[0].start), False, may_be_document=False)
        if phrase[0].word in _WORDS:
            return _WORDS[phrase[0].word]
        if re.fullmatch(r"-?\d+(\.\d+)?", text) and len(text) <= _MOST_DIGITS:
            return Constant(float(text))
        if re.fullmatch(r"'[^'\\]*'|\"[^\"\\]*\"", text):
            return Constant(text[1:-1])
        return Unknown(self._key(phrase), False, may_be_document=False)

    def _call(self, phrase: Phrase) -> Term | None:
        name, inner, rest = phrase[0].word, phrase[1].inner, words_of(phrase[2:])
        is_in_a_group = "GROUP BY" in self._select.clauses and not has_grouping_sets(self._select)
        is_in_a_group &= words_of(self._select.clauses.get("GROUP BY", ())) not in (["ALL"], ["("])
        if name in _RANKS and rest[:1] == ["OVER"] and len(rest) == 2:
            return Unknown(self._key(phrase), False, 1, False)
        if name == "COUNT" and rest in ([], ["OVER", "("], ["FILTER", "("]):
            has_a_row = is_in_a_group and not rest and self._select.query.text(inner) in ("*", "1")
            return Unknown(self._key(phrase), False, int(has_a_row), False)
        is_around = rest == ["OVER", "("] and _holds_its_own_row(phrase[-1].inner)
        if (rest and not is_around) or not inner:
            return None
        if (
            name in _OF_ANY_VALUE
            and (is_in_a_group or is_around)
            and not self._is_lenient
            and len(split(inner, (",",))) == 1
        ):
            if not self._sure.aggregates_keep_json_null:
                return self._made_of(phrase, [inner])
            own = self._opaque(phrase)
            return Unknown(own.key, all_of(own.is_null, is_null(self.term(inner))))
        if name == "CAST" and len(sides := split(inner, ("AS",))) == 2 and self._keeps_values(sides[1][0]):
            return self._made_of(phrase, sides[:1])
        return (
            self._made_of(phrase, split(inner, (",",)))
            if name in _KEEP_VALUES and not (self._is_lenient and "DATE" in name)
            else None
        )

    def _keeps_values(self, type_name: Element) -> bool:
        return type_name.name in _TEXT_TYPES or not self._is_lenient

    def _made_of(self, phrase: Phrase, parts: list[Phrase]) -> Term:
        """A value that is NULL only if one of its parts is."""
        lacks = is_null if self._sure.casts_keep_json_null else may_cast_to_null
        own = self._opaque(phrase)
        null = all_of(own.is_null, any_of(*(lacks(self.term(part)) for part in parts)))
        return Unknown(own.key, null, may_be_document=False)

    def _opaque(self, phrase: Phrase) -> Unknown:
        return unknown(self._key(phrase))

    def _key(self, phrase: Phrase) -> Hashable:
        elements, text = flattened(phrase), self._select.query.text
        is_volatile = any(map(_VOLATILE.fullmatch, names_in(phrase)))
        if is_volatile or not all(self._is_fixed(each) for each in elements if each.literal):
            return self._place, phrase[0].start, phrase[-1].end
        return self._place, tuple(
            (each.word or text([each]), len(each.inner), self._meaning(each)) for each in elements
        )


def _holds_its_own_row(window: Phrase) -> bool:
    words = words_of(window)
    if words[:1] not in ([], ["PARTITION BY"], ["ORDER BY"]) or "EXCLUDE" in words:
        return False
    return {"ROWS", "RANGE", "GROUPS"}.isdisjoint(words) or words[-2:] == ["CURRENT", "ROW"]


def _is_one_value(bracket: Element) -> bool:
    return bracket.word == "(" and len(split(bracket.inner, (",",))) == 1 and not is_query(bracket)
