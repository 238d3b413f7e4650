"""How a warehouse writes SQL and finds names in it. Importing this does not import sqlglot."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from assay.sql.constructs import Clause, Construct
from assay.sql.problems import Code, QueryProblem, SqlError, UnsupportedSql
from assay.sql.types import Column, Kind, SqlType

if TYPE_CHECKING:
    from sqlglot import exp
    from sqlglot.tokenizer_core import Token


@dataclass(frozen=True)
class Planning:
    """What a warehouse's planner is sure to do. By default, nothing."""

    # Filters with these operators against a constant come first, and a table's own filters before a join.
    cheap_operators: Collection[str] = ()
    keeps_subquery_order: bool = False  # for a select that only reads a sorted subquery
    stores_shared_ctes: bool = False  # no filter moves into a CTE that is read twice
    sorts_for_distinct: bool = False  # so an aggregate gets its distinct values in order
    safe_forms: str = "use `try_cast` or `nullif`"  # what keeps a filter from failing, besides `case`


@dataclass(frozen=True)
class Guarantees:
    """What a proof about a query's values may rely on. By default, nothing."""

    bad_values_raise: bool = False  # a cast that fails, or a sum that overflows, never gives NULL
    numbers_are_ordered: bool = False  # NaN too is less than, equal to or greater than any number
    aggregates_keep_json_null: bool = False  # `max` and the like skip only SQL's NULL
    casts_keep_json_null: bool = False  # nor does a cast or an operator turn it into SQL's NULL


@dataclass(frozen=True)
class Calls:
    """Where functions and operators of one name differ, for code that must predict what they give."""

    subscripts_start_at: int = 0
    like_escapes_with_backslash: bool = True
    greatest_skips_nulls: bool = False  # and `least`
    concat_skips_nulls: bool = False
    sunday_is: int = 0  # as a day of the week
    abbreviates_names: bool = False  # `dayname` and `monthname` give three letters
    regexp_matches_whole: bool = False  # `regexp_like` and `rlike`, rather than any part of the text
    regexp_extracts_group: bool = False  # rather than the whole match, when no group is asked for
    no_match_is_empty: bool = False  # `regexp_extract` gives '', and not NULL
    similar_to_is_regexp: bool = False  # so % and _ are not wildcards in it
    json_value_is_scalar: bool = False  # it gives NULL for an array or an object, and not their text
    json_types_are_sql: bool = False  # `json_type` gives VARCHAR, and not string


class Syntax:
    """All that reading a query needs. The defaults are lenient, for a warehouse that assay does not know."""

    name = ""
    sqlglot_name = ""
    is_checked = False  # queries are held to `grammar`, and their calls reach the tree as they were written
    is_complete = False  # the warehouse accepts nothing that its rules here do not
    doubt = ""  # why the warehouse may run what these rules refuse. It ends "What it does here ..."
    sure_faults: frozenset[Code] = frozenset()  # those that it refuses in spite of that
    grammar = ""  # the rules that differ from those in `syntax/grammar.py`

    # Which instant a time means when the clocks repeat it: "earlier", "later", or "" if that is not known.
    repeated_hour = ""

    planning = Planning()
    guarantees = Guarantees()
    calls = Calls()
    random_is_fraction = True  # random() is between 0 and 1

    refused_syntax: frozenset[Construct] = frozenset()
    foreign_types: frozenset[str] = frozenset()  # names that sqlglot accepts and the warehouse does not
    takes_any_space = False  # Unicode's other spaces, between tokens
    flat_operators: frozenset[str] = frozenset()  # operators that bind exactly as tightly as || does
    intervals_are_casts = False  # INTERVAL 'text' is the cast of the text
    marks_subscripts = True  # false if they count from 0, so that sqlglot leaves them alone
    has_bare_date_parts = True  # as in dateadd(day, 1, x)
    word_arguments: Mapping[str, int] = {}  # which argument of a function may be a bare word, such as day
    star_modifiers: frozenset[str] = frozenset()  # of except (also for EXCLUDE), replace, rename and ilike
    # Of NULLS (IGNORE or RESPECT), LIMIT, HAVING, DISTINCT (in a window with no order) and WITHIN GROUP. The
    # last orders listagg and array_agg, also in a window. With FIRST DISTINCT, that may be by any column.
    aggregate_modifiers: frozenset[str] = frozenset()
    joins_without_condition: Literal["none", "lateral", "any"] = "none"

    has_structs = True  # struct(...), (a, b), paths such as t.s.field, and s.*
    # As in BigQuery: UNNEST, IN UNNEST, a[OFFSET(n)], SELECT AS STRUCT or VALUE, a table's name as its row.
    has_value_tables = False
    looks_up_only_in_maps = False  # `x['key']` cannot read a struct or a document
    keeps_json_as_text = False  # tables hold documents in text columns, which its JSON functions read
    has_whole_rows = True  # false if a name alone never means a table
    has_array_paths = False  # FROM may name an array of an earlier item, as in `from t, t.items`
    recurses_without_keyword = True  # a CTE may read itself without RECURSIVE
    # Where the select list's aliases are seen. In SELECT, those are the earlier ones. A column of the same
    # name wins, unless the clause is in the second set too.
    alias_clauses = frozenset(Clause)
    aliases_before_columns: frozenset[Clause] = frozenset()
    aliases_in_conditions = False  # HAVING and QUALIFY see the select list's names

    # What may stand before the name of one of the warehouse's own functions.
    function_prefixes = frozenset({"pg_catalog"})
    keeps_instants_apart = False  # a time with no zone never becomes one with a zone, or meets one
    # Names that no schema lists, in lower case. Their values are not known offline.
    bare_keywords = frozenset({"current_user"})  # functions that need no brackets
    system_columns = ""  # a pattern for those that a stored table has outside of *
    reserves_system_columns = False  # no table has an ordinary column of such a name

    def pseudo_columns(self, identifier: str) -> Mapping[str, Kind]:
        """What a table so called may have outside of *, and a test may give. The names are in lower case."""
        return {}

    def argument_type(self, function: str, count: int, place: int | None) -> SqlType | None:
        """The type that a call must be given at `place`, or that it gives, if there is just one."""
        return None

    def is_system_column(self, name: str) -> bool:
        return bool(self.system_columns and re.fullmatch(self.system_columns, name.lower()))

    def fold(self, name: str) -> str:
        """The name under which the warehouse stores an identifier that was written without quotes."""
        return name

    def stored_name(self, name: str, quoted: bool) -> str:
        return name if quoted else self.fold(name)

    def name_key(self, name: str) -> str:
        """Two stored names mean the same column if their keys are equal."""
        return name.lower()

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def parse_type(self, text: str) -> SqlType:
        """The type that YAML, a catalog or a cast spells so. One that is not known is of kind OTHER."""
        return SqlType(Kind.OTHER, text)

    def string_text(self, written: str) -> str | None:
        """The text of a string literal, where sqlglot would read its escapes otherwise."""
        return None

    def correct_tokens(self, tokens: list[Token], sql: str) -> None:
        """Changes, before they are parsed, the tokens that sqlglot misreads."""

    def correct_tree(self, tree: exp.Expr) -> None:
        """Changes a tree once, before it is shared."""

    def refusal(
        self, message: str, offset: int | None = None, *, code: Code = Code.OTHER, name: str = ""
    ) -> QueryProblem:
        """The problem to raise when syntax, types or values do not fit."""
        if self.doubt and code not in self.sure_faults:
            message = f"{message} What {self.name} does here {self.doubt}."
            return UnsupportedSql(message, offset, code=code, name=name)
        return SqlError(message, offset, code=code, name=name)


class CheckedSyntax(Syntax):
    """The strict defaults, for a warehouse whose queries assay translates."""

    is_checked = is_complete = True
    has_structs = recurses_without_keyword = False
    alias_clauses: frozenset[Clause] = frozenset()


class Dialect(Syntax, ABC):
    """With the types, which running a query needs."""

    @abstractmethod
    def type_of(self, kind: Kind, size: int | None = None, scale: int | None = None) -> SqlType:
        """The warehouse's usual type of a scalar kind, wide enough for `size` and `scale`."""

    @abstractmethod
    def array_of(self, element: SqlType) -> SqlType: ...

    def stored_array(self, element: SqlType) -> SqlType:
        """The type of a table's column that holds such arrays."""
        return self.array_of(element)

    def map_of(self, key: SqlType, value: SqlType) -> SqlType:
        return SqlType(Kind.OTHER, "map")

    @abstractmethod
    def struct_of(self, fields: Sequence[Column]) -> SqlType: ...
