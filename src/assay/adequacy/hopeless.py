"""The missed mutants that no test could catch, and why."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum
from functools import cache

from assay.adequacy.mutants import Mutant
from assay.adequacy.source_map import SourceMap
from assay.adequacy.survey import setting_of
from assay.adequacy.unreachable.changes import IdleChanges
from assay.adequacy.unreachable.promises import Promises
from assay.project.model import Node, Project
from assay.render.interface import Rendered
from assay.sql.dialect import Syntax
from assay.sql.syntax.parsing import parse


class Hopeless(Enum):
    ON_ANY_ROWS = "the result is always the same"
    ON_VALID_ROWS = "for inputs that pass their data tests, the result is the same"


def hopeless_among(
    mutants: Iterable[Mutant], project: Project, model: Node, renderings: Sequence[Rendered], syntax: Syntax
) -> dict[str, Hopeless]:
    """By name. It takes a proof for each copy of the line, in each rendering."""
    maps = [SourceMap(each, project.read(model.path)) for each in renderings]

    @cache
    def idle(at: int, why: Hopeless) -> IdleChanges:
        setting = setting_of(project, model, maps[at])
        if why is Hopeless.ON_ANY_ROWS:
            setting = replace(setting, promises_of=lambda _: Promises())
        return IdleChanges(parse(renderings[at].sql, syntax).outline, setting)

    def is_proved(mutant: Mutant, why: Hopeless) -> bool:
        copies = [
            (at, o) for at, each in enumerate(maps) for o in each.offsets_of(mutant.anchor, mutant.line)
        ]
        return bool(copies) and all(idle(at, why).has(mutant.operator, offset) for at, offset in copies)

    return {
        each.name: Hopeless.ON_ANY_ROWS if is_proved(each, Hopeless.ON_ANY_ROWS) else Hopeless.ON_VALID_ROWS
        for each in mutants
        if each.anchor is not None and is_proved(each, Hopeless.ON_VALID_ROWS)
    }
