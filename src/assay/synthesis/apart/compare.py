"""Looks for rows that tell two queries apart. The same call gives the same answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile

from assay.synthesis.apart.findings import Comparison, Covered, Difference
from assay.synthesis.apart.inputs import Candidates
from assay.synthesis.apart.judge import Judge
from assay.synthesis.apart.mixing import without_nulls
from assay.synthesis.apart.own_tests import OwnTest, broken_tests
from assay.synthesis.apart.pair import Pair
from assay.synthesis.apart.places import Stretch, changed_ctes, counts_in_result, spare_arms
from assay.synthesis.apart.smallest import fails, smallest, with_columns_that_matter
from assay.synthesis.limit import TimeLimit
from assay.synthesis.space.example import Example
from assay.synthesis.space.space import Space
from assay.synthesis.trials import Trials

INPUTS, SECONDS = 120, 10.0
NO_ROWS = "No input that was tried gave a row."
_FURTHER = 15  # inputs after a difference, which may show other columns that differ
_FOR_A_PLAINER = 60  # inputs after a difference that needs a NULL or is an error
_MOST_PROBES = 20


def compare(
    pair: Pair,
    seeds: Sequence[Example] = (),
    tests: Sequence[OwnTest] = (),
    limit: TimeLimit | None = None,
    inputs: int = INPUTS,
    *,
    only_adds: bool = False,
    unreached: Callable[[Trials, Sequence[Stretch], Sequence[Example]], Sequence[str]] | None = None,
) -> Comparison:
    """`seeds` are tried first. `tests` are the new model's own data tests.

    `only_adds` says that the rows and the shared columns have the same formulas, so fewer inputs will do.
    `unreached` names the rows that the changed SQL asks for, and that none of the inputs has.
    """
    limit = limit or TimeLimit(SECONDS)
    candidates = Candidates(pair, seeds, len(seeds) + inputs, only_adds)
    old, new = candidates.searches
    judge = Judge(pair, old.trials, new.trials, limit)

    def in_time() -> Iterator[Example]:
        return takewhile(lambda _: not limit.is_late(), candidates)

    examples = in_time()
    found = next(filter(None, (judge.sure(each, is_counted=True) for each in examples)), None)
    if found is None:
        covered = _covered(candidates, judge, is_found=False)
        if unreached and not (covered.obstacle or only_adds):
            lacking = unreached(new.trials, candidates.stretches[1], candidates.given)
            covered = replace(covered, unreached=tuple(lacking))
        return Comparison(None, covered)
    differing = dict.fromkeys(found.columns)
    found = smallest(found, judge)
    if _is_odd(found, pair.space):
        whole = (without_nulls(pair.space, each) for each in islice(examples, _FOR_A_PLAINER))
        others = filter(None, map(judge.sure, filter(pair.space.allows, whole)))
        if other := next((each for each in others if not fails(each)), None):
            found = smallest(other, judge)
    differing |= dict.fromkeys(found.columns)
    for example in islice(examples, _FURTHER):
        if (seen := judge.seeming(example)) and not differing.keys() >= set(seen.columns):
            sure = judge.sure(example)
            # Where rows come or go, it is only a guess which of the others belong together.
            if sure and all(None not in (each.before, each.after) for each in sure.rows):
                differing |= dict.fromkeys(sure.columns)
    broken = tuple(broken_tests(tests, judge, chain([found.given], islice(in_time(), len(seeds) + inputs))))
    covered = _covered(candidates, judge, is_found=True)
    return Comparison(with_columns_that_matter(found, judge), covered, tuple(differing), broken)


def _is_odd(found: Difference, space: Space) -> bool:
    """A reader is likelier to believe rows that have all their values."""
    return fails(found) or without_nulls(space, found.given) != found.given


def _has_idle_arm(candidates: Candidates, examples: Sequence[Example]) -> bool:
    """The other selects give rows all the same, so the change would seem to have been reached."""
    sides = zip(candidates.searches, reversed(candidates.searches), candidates.stretches, strict=True)
    return any(
        not counts_in_result(search.trials, arm, examples)
        for search, other, stretches in sides
        for arm in spare_arms(search.subject, other.subject, stretches)
    )


def _covered(candidates: Candidates, judge: Judge, *, is_found: bool) -> Covered:
    tried = [each for each in candidates.given if judge.old.has_run(each) and judge.new.has_run(each)]
    trials = {each: (judge.old.of(each), judge.new.of(each)) for each in tried}
    with_rows = [each for each, both in trials.items() if any(trial and trial.result.rows for trial in both)]
    likeliest = [*with_rows[: _MOST_PROBES // 2], *with_rows[_MOST_PROBES // 2 :][-_MOST_PROBES // 2 :]]
    reached: list[bool] = []
    for search, stretches in zip(candidates.searches, candidates.stretches, strict=True):
        for body in changed_ctes(search.subject, stretches, search.aims):
            probes = () if any(reached) and judge.limit.is_over() else likeliest if body else with_rows
            reached.append(is_found or counts_in_result(search.trials, body, probes))
    obstacle = None
    errors = [*judge.new.failed.values(), *judge.old.failed.values()]
    aimed = [candidates.built[aim] for aim in candidates.at_changes if aim in candidates.built]
    if not tried:
        obstacle = f"No input ran on both versions. {errors[0].message if errors else ''}".strip()
    elif not with_rows:
        obstacle = NO_ROWS
    elif not judge.shared.keys() - judge.uncompared.keys():
        obstacle = "The two versions have no column in common that can be compared."
    elif reached and not any(reached):
        obstacle = "No input that was tried reached the changed SQL."
    elif aimed and errors and not any(each in trials for each in aimed):
        obstacle = f"No input that was made for the changed SQL ran on both versions. {errors[0].message}"
    elif not is_found and _has_idle_arm(candidates, with_rows):
        obstacle = "A union gained or lost a select, and no input that was tried got a row through it."
    return Covered(
        inputs=len(tried),
        inputs_with_rows=len(with_rows),
        situations=len(candidates.at_changes),
        situations_tried=sum(each in trials for each in aimed),
        places=len(reached),
        places_reached=sum(reached),
        uncompared=tuple(judge.uncompared),
        doubted=judge.doubted,
        hit_limit=judge.limit.was_hit,
        obstacle=None if is_found else obstacle,
    )
