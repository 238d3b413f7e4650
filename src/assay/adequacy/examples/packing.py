"""Folds drafts into one another, where a model would otherwise have more tests than anybody reads."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from assay.adequacy.examples.drafts import MOST_ROWS, Draft, Drafter
from assay.synthesis.columns import Columns, is_possible, most_rows
from assay.synthesis.space.example import Example, Row
from assay.synthesis.trials import Trials

# The more tests there still are, the larger each may grow: tests, then rows of an input, then output columns.
_STEPS = ((4, MOST_ROWS, 6), (8, MOST_ROWS, 12), (12, 2 * MOST_ROWS, 20), (20, 4 * MOST_ROWS, 30))
_MOST_TRIED = 3  # of the drafts before one
_MOST_ASKED = 4  # of a draft's targets, whether the other's rows hide them
_Meets = Callable[[Draft, Example], bool]  # whether other rows meet all its targets, and are as sure


def packed(drafter: Drafter, trials: Trials, meets: _Meets, is_over: Callable[[], bool]) -> list[Draft]:
    drafts = sorted(drafter.drafts, key=lambda draft: draft.targets[0].place)
    for most, rows, columns in _STEPS:
        kept: list[Draft] = []
        for at, draft in enumerate(drafts):
            has_room = (each for each in kept if len({*each.shown, *draft.shown}) <= columns)
            hosts = [each for each in has_room if _is_of_rows(each) == _is_of_rows(draft)][-_MOST_TRIED:]
            is_crowded = len(kept) + len(drafts) - at > most and not is_over()
            if not (
                is_crowded
                and any(_fold(drafter, trials, meets, host, draft, rows) for host in reversed(hosts))
            ):
                kept.append(draft)
        drafts = kept
    return drafts


def _is_of_rows(draft: Draft) -> bool:
    return draft.targets[0].effect.decides_rows


def _fold(drafter: Drafter, trials: Trials, meets: _Meets, host: Draft, guest: Draft, rows: int) -> bool:
    stated = drafter.stated_by(host), drafter.stated_by(guest)
    both = _overlaid(host.example, guest.example, stated[0] & stated[1])
    if most_rows(trials.subject.space, both) > rows:
        return False
    if not is_possible(trials.subject.space, both):
        return False
    for draft in (host, guest):
        own, together = trials.bag(draft.example, draft.shown), trials.bag(both, draft.shown)
        if own is None or together is None or not own <= together:
            return False
    shown = list(dict.fromkeys([*host.shown, *guest.shown]))
    asked = [each for own in (host.targets, guest.targets) for each in own[:: len(own) // _MOST_ASKED + 1]]
    if not meets(replace(host, shown=shown, targets=asked), both):
        return False
    host.example, host.shown = both, shown
    host.words += guest.words
    host.targets += guest.targets
    return True


def _overlaid(one: Example, other: Example, shared: Columns) -> Example:
    """Two rows become one if they agree on the columns that both examples care about."""
    tables: dict[str, list[Row]] = {name: list(rows) for name, rows in one.tables.items()}
    for table, rows in other.tables.items():
        names = [column for name, column in shared if name == table]
        own = tables.setdefault(table, [])
        free = list(range(len(own)))
        for row in rows:
            at = next((at for at in free if all(own[at].get(n) == row.get(n) for n in names)), None)
            if at is None:
                own.append(row)
            else:
                free.remove(at)
                own[at] = {**own[at], **row}
    return Example(tables)
