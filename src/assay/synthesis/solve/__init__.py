"""Turns demands on expressions into believable values for cells. It is best effort: the engine decides.

`terms.py` has terms and demands. They are not sqlglot's nodes, which cannot be subclassed or shared.

`reading.py` makes terms from the syntax tree. `leaf(node) -> Term | None` sees each node first. It
answers for columns, subqueries, aggregates and windows:

    term_of(node, syntax, leaf) -> Term
    aggregate_of(node, syntax, leaves) -> Term      one leaf for each row of the group
    window_of(node, syntax, leaves, at) -> Term     a partition in order, and the current place in it

`solver.py` has `solve(demands, space, rng) -> Solution`, with `.values` by cell and `.unmet` demands.
"""
