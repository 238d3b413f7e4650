"""The changed conditions that no input of a search made true, which a search's own counts do not show."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from assay.adequacy.branches import branches_of
from assay.adequacy.probes import Prober
from assay.core.errors import AssayError
from assay.engine.base import LIKELIEST
from assay.sql.syntax.parsing import parse
from assay.synthesis.apart.places import Stretch
from assay.synthesis.space.example import Example
from assay.synthesis.trials import Trials


def unreached(trials: Trials, stretches: Sequence[Stretch], examples: Iterable[Example]) -> list[str]:
    """The rows that were lacking, in words. `stretches` are the changed parts of the trials' SQL."""
    subject = trials.subject
    branches = branches_of(subject.query.outline)
    numbers = set(range(1, len(branches.found) + 1))
    wanted = {
        own[0]
        for phrase, own in (*branches.regions, *branches.matches)
        if any(start < phrase[-1].end and phrase[0].start < end for start, end in stretches)
    }
    prober = None
    for trial in filter(None, map(trials.of, examples)) if wanted else ():
        if prober is None:
            whole = parse(trial.job.rendered.sql, subject.dialect).outline  # its clock is stopped
            prober = Prober(whole, branches_of(whole).probes)
        with suppress(AssayError):  # past a limit
            engine = subject.engine.under(trial.job.session.over(LIKELIEST))
            wanted = wanted.difference(*prober.run(engine, trial.job.tables, numbers - wanted))
        if not wanted:
            break
    return [branches.found[number - 1].row for number in sorted(wanted)]
