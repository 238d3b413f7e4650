"""Two versions of a model on one space of input rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from assay.core.errors import AssayError
from assay.engine.base import LIKELIEST, RowsTable
from assay.execution.job import Job
from assay.synthesis.apart.sides import Side, subject_for
from assay.synthesis.renderings import problem_with
from assay.synthesis.space.example import Example
from assay.synthesis.space.inherited import inherited_rules
from assay.synthesis.space.inputs import Checks, ruled
from assay.synthesis.space.relatives import relatives_in
from assay.synthesis.space.space import Space
from assay.synthesis.space.tables import Field, Table
from assay.synthesis.subject import Subject


@dataclass(frozen=True)
class Pair:
    """Both have the same `space`. Each one's `nodes` says what it calls a table of that space."""

    old: Subject
    new: Subject

    @property
    def space(self) -> Space:
        return self.new.space

    def seed_from(self, job: Job) -> Example:
        """The rows that a test of either side gives, as far as the space has their columns."""
        keys = {table: key for side in (self.old, self.new) for key, table in side.names.items()}
        tables = {}
        for at, given in enumerate(job.tables):
            if given.name in keys:
                table, engine = self.space.tables[keys[given.name]], self.new.engine.under(job.session)
                held = given if isinstance(given, RowsTable) else engine.run(given.sql, job.tables[:at])
                fields = [table.find(column.name) for column in held.columns]
                tables[table.name] = [
                    {field.name: v for field, v in zip(fields, row, strict=True) if field and field.is_read}
                    for row in held.rows
                ]
        return Example(tables)


def pair_of(old: Side, new: Side, renamed: Mapping[str, str] | None = None) -> Pair:
    """`renamed` has the old unique id of each input by its new one.

    Raises an `AssayError` if a side cannot run, or if no types suit both.
    """
    before = subject_for(old)
    after = _with_names_of(before, subject_for(new), renamed or {})
    sides = ((old, before), (new, after))
    spaces = [_shared(sides, choose) for choose in (_better_known, lambda f: f[-1], lambda f: f[0])]
    pairs = [Pair(*(_on(space, side, subject) for side, subject in sides)) for space in spaces]
    for pair in pairs:
        if not any(problem_with(each, pair.space) for each in (pair.old, pair.new)):
            return pair
    problems = []
    for pair in pairs:  # a side may fail on plain rows, and that may be the very change
        try:
            for each in (pair.old, pair.new):
                each.job(Example()).describe(each.engine.under(LIKELIEST))
            return pair
        except AssayError as problem:
            problems.append(problem)
    raise problems[0]


def _with_names_of(old: Subject, new: Subject, renamed: Mapping[str, str]) -> Subject:
    """Two inputs are one if they are the same node, or the same table."""
    by_id = {node.unique_id: name for name, node in old.nodes.items() if node is not old.model}
    by_table = {table: name for name, table in old.names.items()}
    keys = {name: name for name in new.nodes}
    for name, node in new.nodes.items():
        twin = by_id.get(renamed.get(node.unique_id, node.unique_id)) or by_table.get(new.names[name])
        if twin and name not in old.nodes and twin not in keys.values():
            keys[name] = twin
    return replace(
        new,
        space=Space(replace(table, name=keys[name]) for name, table in new.space.tables.items()),
        names={keys[name]: table for name, table in new.names.items()},
        nodes={keys[name]: node for name, node in new.nodes.items()},
    )


def _shared(sides: Sequence[tuple[Side, Subject]], choose: Callable[[Sequence[Field]], Field]) -> Space:
    """The rules are worked out anew, since one may be about a column of each side. The new ones hold."""
    owners = {name: (node, side.context) for side, each in sides for name, node in each.nodes.items()}
    own = {name: [s.space.tables[name] for _, s in sides if name in s.nodes] for name in owners}
    tables = {name: Table(name, tuple(_merged(each, choose))) for name, each in own.items()}
    by_id = {node.unique_id: tables[name] for _, each in sides for name, node in each.nodes.items()}

    def with_rules(name: str) -> Table:
        is_queried = any(each.fixed is not None for each in own[name])
        named = dict.fromkeys(tables[name][column].name for each in own[name] for column in each.named)
        node, context = owners[name]
        inherited = inherited_rules(node, [each for each, _ in owners.values()], relatives_in(context))
        return ruled(replace(tables[name], named=tuple(named)), node, context, by_id, is_queried, inherited)

    return Space(map(with_rules, tables), Checks(sides[-1][1].engine).passes)


def _merged(tables: Sequence[Table], choose: Callable[[Sequence[Field]], Field]) -> Iterator[Field]:
    """None is marked as carried: a column that one side only passes on is still compared."""
    for name in dict.fromkeys(field.name.lower() for table in tables for field in table.fields):
        fields = [field for table in tables if (field := table.find(name))]
        read = [field for field in fields if field.is_read]
        best = choose(read or fields)
        yield Field(
            best.name, best.type, bool(read), holds=best.holds, is_guess=best.is_guess, is_blind=best.is_blind
        )


def _better_known(fields: Sequence[Field]) -> Field:
    return min(reversed(fields), key=lambda field: (field.is_guess, field.is_blind))


def _on(space: Space, side: Side, subject: Subject) -> Subject:
    """A star must not give a column that the parent has only at the other revision."""
    lacks = set()
    for name, node in subject.nodes.items():
        schema, own = side.context.schemas.of(node), subject.space.tables[name]
        for field in space.tables[name].fields:
            if not own.find(field.name) and (not schema.is_open or field.name.lower() in schema.lacks):
                lacks.add((name, field.name))
    return replace(subject, space=space, lacks=frozenset(lacks))
