"""A record is checked against the frozen dataclass that it stands for."""

import pickle
from dataclasses import dataclass, field, replace
from itertools import product

import pytest

from assay.core.records import record

VALUES = [0, 1, "1", None]
OPTIONS = [{}, {"compare": False}, {"repr": False}, {"hash": False}]


def made(decorator, options):
    body = {f"f{at}": field(**each) for at, each in enumerate(options)}
    return decorator(type("Made", (), body | {"__annotations__": dict.fromkeys(body, "object")}))


@pytest.mark.parametrize("slots", [False, True])
@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_record_prints_compares_and_hashes_as_a_frozen_dataclass(count, slots):
    rows = list(product(VALUES, repeat=count))
    for options in product(OPTIONS, repeat=count):
        ours = made(record(slots=slots), options)
        theirs = made(dataclass(frozen=True, slots=slots), options)
        for one, other in product(rows, rows):
            assert (repr(ours(*one)), hash(ours(*one))) == (repr(theirs(*one)), hash(theirs(*one)))
            assert (ours(*one) == ours(*other)) == (theirs(*one) == theirs(*other))
        assert ours(*rows[0]) != theirs(*rows[0])


@record(slots=True)
class Named:
    name: str
    size: int = 0

    def __eq__(self, other):
        return self.name.lower() == other.name.lower()

    def __hash__(self):
        return hash(self.name.lower())

    def __repr__(self):
        return self.name


def test_a_record_keeps_its_own_methods_and_can_be_copied():
    copied = pickle.loads(pickle.dumps(replace(Named("a"), size=2)))
    assert ({copied}, copied.size, repr(copied)) == ({Named("A")}, 2, "a")


def test_records_without_eq_are_told_apart_by_identity():
    cls = made(record(eq=False), [{}])
    assert len({cls(1), cls(1)}) == 2
