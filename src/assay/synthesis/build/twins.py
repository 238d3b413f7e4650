"""A second row of a select, made from the first by changing as few input rows as will do."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from sqlglot import exp

from assay.synthesis.build.choices import About
from assay.synthesis.build.clauses import Operand, Partition, gathered_by
from assay.synthesis.build.draft import Need, Slot, World
from assay.synthesis.build.select import SelectRow
from assay.synthesis.solve.terms import Want, same

_LARGEST_GROUP = 6
_KEYS_OF_DISTINCT = 8  # enough to keep two rows apart, without making a term of every column
# How many rows stand before and after one in its partition, by the way that its calls look.
AROUND = {
    0: [(0, 0), (1, 0), (0, 1), (2, 0), (3, 0)],
    -1: [(1, 0), (0, 0), (1, 1), (2, 0), (2, 1)],
    1: [(0, 1), (0, 0), (1, 1), (0, 2), (1, 2)],
}


def renewing(row: SelectRow, slots: Iterable[Slot]) -> SelectRow:
    """It is not yet settled."""
    row.draft.twins += 1
    return row.another(World(row.world.lane, (*row.world.renewed, (frozenset(slots), row.draft.twins))))


def twin_of(
    row: SelectRow,
    alike: Sequence[Operand],
    varied: Sequence[Operand] = (),
    *,
    in_group: bool = False,
    arrange: Callable[[SelectRow], object] | None = None,
) -> SelectRow:
    """A settled row with the same values of `alike`, in which those of `varied` are free to differ.

    With `in_group` it is a row before grouping, and else a group of its own.
    """
    row.gather()
    kept, wanted = _slots_of(row, alike), _slots_of(row, varied)
    every = list(dict.fromkeys(row.slots()))
    free = [each for each in every if each not in kept]
    is_driver_free = bool(free) and free[0] == every[0]
    driver = [each for each in every if isinstance(each.name, str)][:1] or every[:1]
    needed = (_slots_of(row, [operand]) for operand in varied)
    fewest = [slot for own in needed for slot in _cheapest([each for each in own if each not in kept]) or own]
    fewest = fewest or (free if is_driver_free else driver)
    choice = row.choice(About.TWIN, row.node, 3)
    with row.draft.because_of(choice):
        twin = renewing(row, (fewest, [*free, *wanted] or driver, every)[row.draft.choose(choice)])
        if in_group:
            twin.members, twin.waived = [], twin.waived | {id(each) for each in row.clauses.having}
        if arrange:
            arrange(twin)
        twin.settle()
        for key in alike:
            row.draft.want(same(row.term(key), twin.term(key)))
    for key in alike[:_KEYS_OF_DISTINCT]:
        row.want(key, Want.NOT_NULL, need=Need.SOFT)
    return twin


def _cheapest(slots: list[Slot]) -> list[Slot]:
    """One more element of an array takes no other row, and so breaks no key."""
    return [each for each in slots if isinstance(each.name, int)] or slots


def _slots_of(row: SelectRow, operands: Sequence[Operand]) -> list[Slot]:
    causes = (cause for each in operands for cause in row.traced(each).causes)
    return [cause for cause in dict.fromkeys(causes) if isinstance(cause, Slot)]


def compare(one: SelectRow, want: Want, other: SelectRow, key: Operand, need: Need = Need.HARD) -> None:
    one.draft.choose(one.choice(About.TWIN, one.node, 3))
    one.draft.want(one.term(key), want, other.term(key), need)


def put_in_order(
    first: SelectRow, second: SelectRow, order: Sequence[tuple[Operand, bool]], deciding: int = 0
) -> None:
    """The keys after the one that decides would have it the other way."""
    for at, (key, is_descending) in enumerate(order):
        want = Want.ABOVE if is_descending == (at == deciding) else Want.BELOW
        compare(
            first,
            Want.EQUAL if at < deciding else want,
            second,
            key,
            Need.SOFT if at > deciding else Need.HARD,
        )


def members_of(row: SelectRow, call: exp.Expr) -> list[SelectRow]:
    """They are free to differ in what the first aggregate to ask for them gathers."""
    if row.members is None:
        row.members = [row]
        row.members += more_members(row, list(filter(None, [gathered_by(call)])))
    row.draft.choose(row.choice(About.SIZE, row.node, _LARGEST_GROUP))
    return row.members or [row]


def more_members(row: SelectRow, varied: Sequence[Operand]) -> list[SelectRow]:
    """None at first. A demand that the group cannot meet asks for more."""
    with row.draft.because_of(choice := row.choice(About.SIZE, row.node, _LARGEST_GROUP)):
        count = row.draft.choose(choice)
        return [twin_of(row, row.clauses.group_keys, varied, in_group=True) for _ in range(count)]


def peers_of(row: SelectRow, partition: Partition) -> list[SelectRow]:
    choice = row.choice(About.SIZE, partition, len(AROUND[0]))
    before, after = AROUND[partition.looks][row.draft.choose(choice)]
    if partition not in row.peers:
        row.peers[partition] = [row]
        with row.draft.because_of(choice):
            count, order = 0 if row.is_twin else before + after, [key for key, _ in partition.order]
            others = [twin_of(row, partition.keys, order) for _ in range(count)]
            peers = row.peers[partition] = [*others[:before], row, *others[before:]]
            for first, second in pairwise(peers):
                put_in_order(first, second, partition.order)
            if not row.is_twin:
                row.draft.keep_apart((partition, row.world.lane), [row.term(key) for key in partition.keys])
    return row.peers[partition]


def keep_apart(row: SelectRow) -> None:
    """From the other rows of the same select, where it would merge them."""
    clauses, draft = row.clauses, row.draft
    keys: Sequence[Operand] = clauses.group_keys if row.members != [] else ()
    if not row.is_twin and not keys:
        keys = clauses.first_only.keys if clauses.first_only else clauses.columns * clauses.is_distinct
    if not keys:
        return
    earlier = draft.merging.setdefault((id(row.node), row.world.lane), [])
    earlier.append(lambda: [row.term(key) for key in keys[:_KEYS_OF_DISTINCT]])
    for each in earlier if earlier[1:] else ():  # a lone row needs no terms
        draft.keep_apart((id(row.node), row.world.lane), each())
