"""What the binder asks of a dialect, beyond what the layers above the engine do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from assay.engine.base import QueryProblem, SqlError
from assay.engine.translate.catalog import Catalog
from assay.engine.translate.typed import Typed
from assay.engine.types import Column, Kind, SqlType
from assay.engine.user_functions import UserFunction

if TYPE_CHECKING:
    from sqlglot import exp
    from sqlglot.tokenizer_core import Token

    from assay.engine.translate.binder import Binder
    from assay.engine.translate.scope import Scope
    from assay.engine.translate.sources import Joined


RANKING = frozenset({"cume_dist", "dense_rank", "lag", "lead", "ntile", "percent_rank", "rank", "row_number"})
FRAMED = frozenset({"first_value", "last_value", "nth_value"})


class TranslatedDialect(ABC):
    name: str
    sqlglot_name: str
    grammar = ""  # the rules that differ from those in `grammar.py`
    functions: Catalog
    families: Mapping[str, SqlType]  # the types that signatures name
    implicit_casts: Mapping[str, Sequence[str]]
    preferred_families: frozenset[str] = frozenset()  # these win when a call fits several overloads

    literal_kinds = frozenset(Kind)  # what a string literal may become without a cast

    flat_operators: frozenset[str] = frozenset()  # operators that bind exactly as tightly as || does
    word_arguments: Mapping[str, int] = {}  # which argument of a function may be a bare word, such as day
    # For `name => value`: each function's parameters in order, in lower case. One skipped is NULL or 0.
    parameter_names: Mapping[str, Sequence[str]] = {}
    refused_syntax: frozenset[str] = frozenset()  # names of constructs, as `Binder.allow` is given them
    doubted_syntax: frozenset[str] = frozenset()  # those that it refuses in some cases or versions
    foreign_types: frozenset[str] = frozenset()  # names that sqlglot accepts and the warehouse does not
    takes_any_space = False  # Unicode's other spaces, between tokens
    intervals_are_casts = False  # INTERVAL 'text' is the cast of the text
    keeps_precision = False  # a decimal keeps its precision and scale as the argument T
    null_family = "text"  # the type of a NULL from which no type is asked
    has_infinities = False  # a float result may be infinite or NaN
    # If set, a call means the first overload whose parameters cost least. None is no fit.
    call_cost: Callable[[Sequence[Typed], Sequence[str]], int | None] | None = None
    evaluates_beside_null = False  # a call that a NULL decides still works out its other arguments
    short_circuits = False  # in `b <> 0 and a / b > 1`, the first operand always guards the second
    null_order_is_known = True
    aliases_in_conditions = False  # HAVING and QUALIFY see the select list's names
    # After GROUP BY, a key's expression may be written again inside another.
    finds_keys_in_expressions = True
    sorts_distinct_by_outputs = False  # by any expression over them, and not by one that is written again
    totals_no_rows: bool | None = None  # whether ROLLUP gives its grand total for no rows, if that is known
    types_unions_in_pairs = False  # so that the union of two NULLs has a type before it meets the third
    need_typed_arguments: frozenset[str] = frozenset()  # functions whose first cannot be a bare literal
    ordered_windows: frozenset[str] = frozenset()  # the window functions that need ORDER BY
    frameless_windows: frozenset[str] = frozenset()  # and those that take no frame
    is_complete = True  # false if the warehouse may accept what these tables do not

    # The engine sets these on a copy, from assay.yml.
    user_functions: Sequence[UserFunction] = ()
    collation: str | None = None

    # Structure that not every warehouse has. Structs need no family, cast or key from the dialect.
    has_structs = False  # struct(...), (a, b), paths such as t.s.field, and s.*
    # As in BigQuery: UNNEST, IN UNNEST, a[OFFSET(n)], SELECT AS STRUCT or VALUE, a table's name as its row.
    has_value_tables = False
    bracket_arrays = False  # [1, 2]
    nested_arrays = False
    star_modifiers: frozenset[str] = frozenset()  # of except (also for EXCLUDE), replace, rename and ilike
    # Where the select list's aliases are seen: SELECT (earlier ones), FROM, WHERE, GROUP BY, HAVING, QUALIFY
    # and ORDER BY. A column of the same name wins, unless the clause is in the second set too.
    alias_clauses: frozenset[str] = frozenset()
    aliases_before_columns: frozenset[str] = frozenset()
    groups_by_all = False
    frames_whole_partition = False  # for first_value, last_value and nth_value, when no frame is written
    recurses_without_keyword = False  # a CTE may read itself without RECURSIVE
    marks_subscripts = True  # false if they count from 0, so that sqlglot leaves them alone
    # Of NULLS (IGNORE or RESPECT), LIMIT, HAVING, DISTINCT (in a window with no order) and WITHIN GROUP. The
    # last orders listagg and array_agg, also in a window.
    aggregate_modifiers: frozenset[str] = frozenset()
    joins_without_condition: Literal["none", "lateral", "any"] = "none"
    full_joins_need_equality = False
    has_semi_joins = False
    has_lateral_views = False
    union_by_name: Literal["", "STRICT", "FULL"] = ""  # FULL fills a column that one side lacks with NULL
    # PIVOT and UNPIVOT. For `sum(x) as s for k in ('a')` a column is s_a, 'a'_s or a_s.
    pivot_names: Literal["", "prefixed", "quoted", "suffixed"] = ""
    # Functions of an array and a lambda. For others, see `constructors.bind_lambda`.
    lambda_functions: Mapping[str, Literal["transform", "filter", "any", "all"]] = {}

    @abstractmethod
    def parse_type(self, text: str) -> SqlType: ...

    @abstractmethod
    def type_of(self, kind: Kind, size: int | None = None, scale: int | None = None) -> SqlType: ...

    @abstractmethod
    def array_of(self, element: SqlType) -> SqlType: ...

    @abstractmethod
    def struct_of(self, fields: Sequence[Column]) -> SqlType: ...

    def fold(self, name: str) -> str:
        return name.lower()

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def stored_name(self, name: str, quoted: bool) -> str:
        return name if quoted else self.fold(name)

    def string_text(self, written: str) -> str | None:
        """The text of a string literal, where sqlglot would read its escapes otherwise."""
        return None

    def keeps_offset(self, type_: SqlType) -> bool:
        """Whether the type's values remember their offset from UTC, which the engine cannot hold."""
        return False

    def name_key(self, name: str) -> str:
        """Two stored names mean the same column if their keys are equal."""
        return name

    @abstractmethod
    def output_name(self, node: exp.Expr, position: int) -> str:
        """The name of a select item that has no alias."""

    @abstractmethod
    def family(self, type_: SqlType) -> str | None:
        """The type's name in signatures, or None if its values may only pass through a query."""

    @abstractmethod
    def number(self, text: str) -> Typed: ...

    @abstractmethod
    def read(self, text: str, type_: SqlType) -> Any:
        """The value that a cast of the text gives."""

    def fit(self, value: Any, type_: SqlType) -> Any:
        """A fixture's value as a column of that length, precision or scale holds it."""
        return value

    @abstractmethod
    def cast(self, binder: Binder, value: Typed, target: SqlType) -> str:
        """SQL that converts a typed value."""

    @abstractmethod
    def key(self, binder: Binder, value: Typed, ordered: bool) -> str:
        """SQL that DuckDB finds equal, and if need be sorts, exactly as the warehouse does the value."""

    def correct_tokens(self, tokens: list[Token], sql: str) -> None:  # noqa: B027
        """Changes, before they are parsed, the tokens that sqlglot misreads."""

    def correct_tree(self, tree: exp.Expr) -> None:  # noqa: B027
        """Changes a tree once, before it is shared."""

    def own_expression(self, binder: Binder, node: exp.Expr, scope: Scope) -> Typed | None:
        """Binds the dialect's own syntax. Every node comes here first; None leaves it to the binder."""
        return None

    def own_source(self, binder: Binder, node: exp.Expr, scope: Scope) -> Joined | None:
        """The same for an item of FROM. `scope` sees the items to its left. See `sources.lateral_table`."""
        return None

    def supertype(self, values: Sequence[Typed]) -> SqlType | None:
        """The common type of the values, where `implicit_casts` alone would not find it."""
        return None

    def comparison_type(self, binder: Binder, values: Sequence[Typed]) -> SqlType:
        return binder.common_type(values)

    def refusal(self, message: str, offset: int | None = None) -> QueryProblem:
        """The problem to raise when types or values do not fit."""
        return SqlError(message, offset)
