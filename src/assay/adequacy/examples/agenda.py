"""The targets of one rendering of a model: what each can change, and the order in which to seek them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import cached_property

from assay.adequacy.branches import branches_of
from assay.adequacy.examples.targets import Name, Target
from assay.adequacy.mutants import Mutant
from assay.adequacy.source_map import SourceMap
from assay.adequacy.survey import keys_of
from assay.sql.influence import Effect, Influence
from assay.sql.outline.elements import holds_offset
from assay.sql.rewrites.clock import clock_edits
from assay.synthesis.search import Search

_GIVES_NO_ROW = ("rejects", "left", "right")
_MOST_IN_VAIN = 5  # targets of one topic, in one turn
_MOST_ALIKE_IN_VAIN = 1  # of one pattern
_A_FAILURE = 4  # successes that make up for one


class Agenda:
    """`columns` are all that the model gives, and `outputs` those that a test may expect."""

    def __init__(
        self,
        search: Search,
        source: str,
        mutants: Mapping[Name, Mutant],
        columns: Sequence[str],
        outputs: Sequence[str],
    ) -> None:
        self._search, self._query = search, search.subject.query
        self._mutants, self._outputs = mutants, frozenset(outputs)
        self._places = SourceMap(search.subject.rendered, source)
        self._influence = Influence(self._query.parsed, columns)

    @cached_property
    def branches(self) -> Sequence[Target]:
        branches, targets = branches_of(self._query.outline), []
        for number, key in keys_of(branches, self._places).items():
            each = branches.found[number - 1]
            effect = self._influence.at(each.offset)
            if self._outputs.isdisjoint(effect.outputs):  # it is still reached
                effect = Effect()
            targets.append(
                Target(key, each.offset, effect, each.kind not in _GIVES_NO_ROW, each.kind, each.row)
            )
        return sorted(targets, key=lambda target: not target.effect.decides_rows)

    @cached_property
    def mutants(self) -> Sequence[Target]:
        targets = []
        for mutant in self._mutants.values():
            if places := self._places.offsets_of(mutant.anchor, mutant.line):
                effects = [self._influence.at(place) for place in places]
                outputs = tuple(dict.fromkeys(name for effect in effects for name in effect.outputs))
                is_rough = mutant.anchor is None and len(places) > 1
                effect = Effect(outputs, is_rough or any(each.decides_rows for each in effects))
                targets.append(Target(mutant.name, places[0], effect))
        return targets

    def can_show(self, target: Target) -> bool:
        """A test with a fixed clock is only for what the clock can change."""
        outputs = set(target.effect.outputs)
        if self._search.subject.is_timed and not any(
            each.decides_rows or outputs.intersection(each.outputs) for each in self._clock_effects
        ):
            return False
        return target.effect.decides_rows or not outputs.isdisjoint(self._outputs)

    def topic(self, target: Target) -> Hashable:
        """The output column that it is about, or else its join or clause."""
        if target.effect.outputs:
            return target.effect.outputs[0]
        if (select := self._query.outline.select_at(target.place)) is None:
            return None
        joins = (each for each in select.joins if holds_offset([*each.joining, *each.phrase], target.place))
        before = [word for word, element in select.keywords.items() if element.start <= target.place]
        return next(joins, None) or (select, *before[-1:])

    def hard_ones_last(self, targets: Sequence[Target], met: Collection[Name]) -> Iterator[Target]:
        """`met` grows as they are sought. After a few failures, the rest of a family waits for a turn."""
        while targets:
            later, in_vain = [], Counter[Hashable]()
            for target in targets:
                families = {self.topic(target): _MOST_IN_VAIN, self._pattern(target): _MOST_ALIKE_IN_VAIN}
                if any(in_vain[family] >= most * _A_FAILURE for family, most in families.items()):
                    later.append(target)
                    continue
                yield target
                for family in families:
                    in_vain[family] = max(in_vain[family] + (-1 if target.name in met else _A_FAILURE), 0)
            targets = later

    def _pattern(self, target: Target) -> Hashable:
        """The same for each copy of an expression that is repeated with other columns."""
        kind = mutant.operator if (mutant := self._mutants.get(target.name)) else target.kind
        return kind, self._search.surroundings.literal_after(target.place)

    @cached_property
    def _clock_effects(self) -> Sequence[Effect]:
        return [self._influence.at(at) for at, _, _ in clock_edits(self._query.parsed, lambda *_: "")]
