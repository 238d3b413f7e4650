"""Tells which branches an example reaches, with the probes that coverage uses."""

from __future__ import annotations

from collections.abc import Sequence

from assay.adequacy.branches import branches_of
from assay.adequacy.examples.targets import Target
from assay.adequacy.probes import Prober
from assay.adequacy.survey import Key, keys_of, with_running_clock
from assay.core.errors import AssayError
from assay.engine.base import LIKELIEST
from assay.render.interface import Rendered
from assay.sql.syntax.parsing import parse
from assay.synthesis.trials import Trial, Trials


class BranchJudge:
    """`rendered` is what the trials run, in which the clock is stopped."""

    def __init__(self, trials: Trials, rendered: Rendered, source: str) -> None:
        whole = parse(rendered.sql, trials.subject.dialect).outline
        branches = branches_of(whole)
        self._trials, self._prober = trials, Prober(whole, branches.probes)
        written, places = with_running_clock(whole, rendered, source)
        self._keys = keys_of(branches_of(written), places)
        self._reached: dict[Trial, set[Key]] = {}

    def showing(self, target: Target, trial: Trial, among: Sequence[str]) -> Sequence[str] | None:
        if target.name not in self.reached(trial):
            return None
        own = [name for name in target.effect.outputs if name in among]
        return own[:1] if own or target.effect.decides_rows else None

    def reached(self, trial: Trial) -> set[Key]:
        if trial not in self._reached:
            session = trial.job.session.over(LIKELIEST)
            try:
                numbers, _ = self._prober.run(
                    self._trials.subject.engine.under(session), trial.job.tables, ()
                )
            except AssayError:  # past a limit
                numbers = set()
            self._reached[trial] = {self._keys[number] for number in numbers}
        return self._reached[trial]
