"""The data tests of a source or a model, as they hold for a staging model that passes its columns on."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from sqlglot import exp

from assay.project.model import Node
from assay.sql.order.unique import is_unique_on
from assay.sql.query import Resolved
from assay.synthesis.space.relatives import Relatives
from assay.synthesis.space.rules import Rule, rules_of

_OF_COLUMNS = (
    "not_null",
    "unique",
    "accepted_values",
    "not_accepted_values",
    "accepted_range",
    "relationships",
)
_MAKES_ROWS = (exp.Join, exp.SetOperation, exp.Group, exp.Lateral, exp.Pivot)
_DROPS_ROWS = (exp.Where, exp.Qualify, exp.Distinct, exp.Limit, exp.Offset, exp.Fetch, exp.TableSample)


def inherited_rules(node: Node, inputs: Collection[Node], relatives: Relatives) -> Iterator[Rule]:
    """A `relationships` test also points to each of the `inputs` that has all the rows of its target."""
    if not (query := _passing_on(node, relatives)):
        return
    parent = relatives.context.project.nodes[node.parents[0]]
    for rule in (*rules_of(parent, relatives.tests_of(parent)), *inherited_rules(parent, inputs, relatives)):
        if rule.name in _OF_COLUMNS and not rule.where and len(rule.columns) == 1:
            for name in _names_of(rule.columns[0].lower(), query, as_key=rule.name == "unique"):
                yield (own := rule._replace(columns=(name,)))
                yield from _redirected(own, inputs, relatives) if rule.name == "relationships" else ()


def _redirected(rule: Rule, inputs: Collection[Node], relatives: Relatives) -> Iterator[Rule]:
    for other in (each for each in inputs if each.parents == (rule.arguments["to"],)):
        query = _passing_on(other, relatives)
        if query and query.parsed.tree and not query.parsed.tree.find(*_DROPS_ROWS):
            for name in _names_of(str(rule.arguments.get("field")).lower(), query, as_key=False):
                yield rule._replace(arguments={"to": other.unique_id, "field": name})


def _passing_on(node: Node, relatives: Relatives) -> Resolved | None:
    """Its query, if each row is one of its only parent's. An incremental model keeps older rows too."""
    is_plain = len(node.parents) == 1 and node.materialized != "incremental"
    evidence = relatives.evidence(node) if is_plain else None
    if not evidence or not (tree := evidence.query.parsed.tree) or tree.find(*_MAKES_ROWS):
        return None
    # As a value, a subquery with no rows is NULL.
    is_read_as_table = (isinstance(each.parent, exp.From) for each in tree.find_all(exp.Subquery))
    return evidence.query if all(is_read_as_table) else None


def _names_of(column: str, query: Resolved, *, as_key: bool) -> Iterator[str]:
    """Of the outputs that are the input column, unchanged."""
    for output in filter(None, (*query.shape.columns, query.shape.find(column))):
        name, is_it = output.name.lower(), output.passes and output.passes.name.lower() == column
        if is_it and (not as_key or is_unique_on([name], query.outline, lambda _, known: column in known)):
            yield name
