"""The inputs on which two queries are compared, the likeliest to tell them apart first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, count, cycle, islice, zip_longest
from random import Random

from assay.synthesis.apart.awkward import Crowds, nudged
from assay.synthesis.apart.mixing import Mixer, without_nulls
from assay.synthesis.apart.pair import Pair
from assay.synthesis.apart.places import changed_stretches, distance
from assay.synthesis.apart.untidy import untidy
from assay.synthesis.build.aim import Aim
from assay.synthesis.search import Candidate, Search
from assay.synthesis.space.example import Example
from assay.synthesis.vary import Focus, varied

_FIRST_AIMS = 14
_TURNS_AN_AIM = 8  # for the rest, where mixing does as well. It costs far less than building
_FEW_AIMS, _MANY_AIMS = 30, 160
_LEAST_INPUTS, _INPUTS_AN_AIM = 24, 4  # where only a new column that fails is left to find
_MOST_UNTIDY, _AROUND = 30, 40  # examples, and characters of SQL
_LAST_MIXED = 60
_NEAREST = 12  # so many built examples are the parents of half of the mixed ones


class Candidates:
    """It can be gone through again, and then gives the same."""

    def __init__(self, pair: Pair, seeds: Sequence[Example], most: int, only_adds: bool) -> None:
        self._space, self.searches = pair.space, (Search(pair.old), Search(pair.new))
        self.stretches = changed_stretches(pair.old, pair.new)
        ranked = (
            [(search, aim, distance(aim, stretches)) for aim in search.aims]
            for search, stretches in zip(self.searches, self.stretches, strict=True)
        )
        by_side = [sorted(each, key=lambda e: (e[2], e[1].end - e[1].start)) for each in ranked]
        turns = [each for each in chain(*zip_longest(*reversed(by_side))) if each]
        self._aims = [(search, aim) for search, aim, _ in turns]
        self.at_changes = [aim for _, aim, gap in turns if gap == 0]
        # Mixed rows seldom hit one small change, or get deep into a long query.
        is_urgent = len(self.at_changes) <= _FEW_AIMS or len(turns) > _MANY_AIMS
        self._urgent = len(self.at_changes) if is_urgent else 0
        if only_adds:
            most = min(most, len(seeds) + _LEAST_INPUTS + _INPUTS_AN_AIM * len(self.at_changes))
        most += 2 * max(self._urgent - _FIRST_AIMS, 0)
        self.built: dict[Aim, Example] = {}
        self.given: list[Example] = []
        self._seen: set[Example] = set()
        usual = self._new(self._all(seeds), most)
        awkward = (
            ()
            if only_adds
            else chain(self._new(self._crowded(), most // 3), self._new(self._nudged(), most // 2))
        )
        # The last of the mixed rows are the least likely to show anything, and time may run out.
        first = islice(usual, max(most - _LAST_MIXED, most // 2))
        self._waiting = islice(chain(first, awkward, usual), most + most // 2)

    def __iter__(self) -> Iterator[Example]:
        for at in count():
            if at == len(self.given):
                if (example := next(self._waiting, None)) is None:
                    return
                self.given.append(example)
            yield self.given[at]

    def _new(self, examples: Iterator[Example | None], most: int) -> Iterator[Example]:
        possible = filter(self._space.allows, filter(None, islice(examples, 4 * most)))
        for example in islice((each for each in possible if each not in self._seen), most):
            self._seen.add(example)
            yield example

    def _all(self, seeds: Sequence[Example]) -> Iterator[Example | None]:
        space, rng = self._space, Random(0)
        yield from map(space.repaired, seeds)
        for search in reversed(self.searches):
            for plain in search.plain():
                yield (example := search.made(plain)) and without_nulls(space, example)
        aims = (self._build(search, aim) for search, aim in self._aims)
        yield from islice(aims, _FIRST_AIMS)
        texts = (self._changed_sql(0), self._changed_sql(_AROUND))
        yield from islice(untidy([*self.built.values(), *self.given], space, *texts), _MOST_UNTIDY)
        yield space.repaired(Example())
        mixer = Mixer(space)
        focuses = self._focuses
        for turn in count():
            if _FIRST_AIMS + turn < self._urgent or turn % _TURNS_AN_AIM == 0 or self._are_rows_rare():
                yield from islice(aims, 1)
            if turn % _NEAREST == 0:
                built = dict.fromkeys([*self.built.values(), *self.given[: len(seeds) + 2]])
                parents = [each for each in built if self._gives_rows(each)] or list(built)
                mixer.learn(built)
            some = parents[:_NEAREST] if turn % 2 else parents
            yield mixer.mixed(some)
            if turn % 4 == 1 and focuses and some:
                yield varied(without_nulls(space, rng.choice(some)), space, rng.choice(focuses), rng)

    def _nudged(self) -> Iterator[Example]:
        literals = (each for focus in self._focuses for each in focus.literals[:1])
        yield from nudged(self._reaching, self._columns, literals, self._space)

    def _crowded(self) -> Iterator[Example]:
        crowds = Crowds((each.subject for each in self.searches), self._space, self._columns)
        yield from map(crowds.of, cycle(self._reaching[:_NEAREST]))

    @cached_property
    def _reaching(self) -> list[Example]:
        """Those that give rows, the nearest to the change first."""
        whole = (without_nulls(self._space, each) for each in (*self.built.values(), *self.given[:_NEAREST]))
        return list(islice(filter(self._gives_rows, dict.fromkeys(whole)), 2 * _NEAREST))

    @cached_property
    def _focuses(self) -> list[Focus]:
        return [
            search.surroundings.focus(start)
            for search, stretches in zip(self.searches, self.stretches, strict=True)
            for start, _ in stretches[:_NEAREST]
        ]

    @cached_property
    def _columns(self) -> list[tuple[str, str]]:
        """Those behind the changed SQL, the nearest first."""
        counts = Counter(column for focus in self._focuses for column in focus.columns)
        return [column for column, _ in counts.most_common()]

    def _changed_sql(self, margin: int) -> str:
        return " ".join(
            search.subject.sql[max(start - margin, 0) : end + margin]
            for search, stretches in zip(self.searches, self.stretches, strict=True)
            for start, end in stretches
        )

    def _build(self, search: Search, aim: Aim) -> Example | None:
        if example := search.made(Candidate(aim)):
            self.built[aim] = example
        return example

    def _are_rows_rare(self) -> bool:
        return not any(map(self._gives_rows, self.given[-_TURNS_AN_AIM:]))

    def _gives_rows(self, example: Example) -> bool:
        return any((trial := each.trials.of(example)) and trial.result.rows for each in self.searches)
