"""Where two queries differ, and whether any rows got there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import TypeAlias

from assay.core.errors import AssayError
from assay.execution.rewrite import spliced
from assay.sql.outline.elements import Phrase, until
from assay.synthesis.build.aim import Aim
from assay.synthesis.results import bag_of
from assay.synthesis.space.example import Example
from assay.synthesis.subject import Subject
from assay.synthesis.trials import Trials

Stretch: TypeAlias = tuple[int, int]  # offsets in a subject's SQL
_NEAR = 12  # characters. An aim's offsets leave out the keywords around it


def changed_stretches(old: Subject, new: Subject) -> tuple[list[Stretch], list[Stretch]]:
    """Of each side. What only the other has is a point."""
    before, after = (list(_words(each.sql, each.query.outline.phrase)) for each in (old, new))
    matcher = SequenceMatcher(None, [word for word, _ in before], [word for word, _ in after])
    edits = [each for each in matcher.get_opcodes() if each[0] != "equal"]
    return [_stretch(before, *each[1:3]) for each in edits], [_stretch(after, *each[3:]) for each in edits]


def _words(sql: str, phrase: Phrase) -> Iterator[tuple[str, Stretch]]:
    for each in phrase:
        if each.inner:
            yield each.word, (each.start, each.start + 1)
            yield from _words(sql, each.inner)
            yield ")", (each.end - 1, each.end)
        else:
            yield each.name or each.word or sql[each.start : each.end], (each.start, each.end)


def _stretch(words: Sequence[tuple[str, Stretch]], first: int, after: int) -> Stretch:
    if first < after:
        return words[first][1][0], words[after - 1][1][1]
    point = words[first - 1][1][1] if first else 0
    return point, point


def distance(aim: Aim, stretches: Iterable[Stretch]) -> int:
    """0 for one at a change."""
    gaps = (max(aim.start - end - _NEAR, start - aim.end - _NEAR, 0) for start, end in stretches)
    return min(gaps, default=0)


def changed_ctes(subject: Subject, stretches: Iterable[Stretch], aims: Sequence[Aim]) -> list[Stretch | None]:
    """The innermost around each stretch, or None for the final select. One with no aim does not count."""
    phrases = [cte.query.phrase for query in subject.query.outline.queries() for cte in query.ctes]
    bodies = [(each[0].start, each[-1].end) for each in reversed(phrases) if each]
    around = (next((b for b in bodies if b[0] <= start and end <= b[1]), None) for start, end in stretches)
    return [b for b in dict.fromkeys(around) if not b or any(b[0] <= aim.start < b[1] for aim in aims)]


def spare_arms(subject: Subject, other: Subject, stretches: Sequence[Stretch]) -> Iterator[Stretch]:
    """The selects that only `subject` has, in a union that is also in `other`."""

    def is_mostly_changed(arm: Stretch) -> bool:
        changed = sum(max(min(arm[1], end) - max(arm[0], start), 0) for start, end in stretches)
        return 2 * changed > arm[1] - arm[0]

    own, theirs = (list(each.query.outline.queries()) for each in (subject, other))
    if sum(len(each.operators) for each in own) <= sum(len(each.operators) for each in theirs):
        return
    for query in own:
        selects = (until(arm, ("ORDER BY", "LIMIT")) for arm in query.arms)
        arms = [(each[0].start, each[-1].end) for each in selects if each]
        if len(changed := list(filter(is_mostly_changed, arms))) < len(arms):
            yield from changed


def counts_in_result(trials: Trials, body: Stretch | None, examples: Iterable[Example]) -> bool:
    """Whether the result on any example is another once the CTE or select gives no rows."""
    ran = (trial for example in examples if (trial := trials.of(example)))
    if body is None:
        return any(trial.result.rows for trial in ran)
    (start, end), subject = body, trials.subject
    edits = [(start, start, "select * from ("), (end, end, "\n) as emptied where 1 = 0")]
    emptied = Trials(replace(subject, rendered=spliced(subject.rendered, edits), by_clock={}))
    for trial in ran:
        try:
            if bag_of(emptied.run(emptied.subject.job(trial.example, emptied.now))) != bag_of(trial.result):
                return True
        except AssayError:  # a recursive CTE cannot be emptied so
            if trial.result.rows:
                return True
    return False
