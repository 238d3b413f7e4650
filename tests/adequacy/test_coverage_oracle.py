"""Coverage of random models, against the same worked out row by row in Python."""

import json
import operator
import random

import pytest

SIGNS = {"<": operator.lt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
MODEL = """with joined as (select e.k, e.n, p.m from {events} as e
{join} join {people} as p on e.k = p.k
where {first}
and {second})
select k, sum(case
when {third} then 1
when {fourth} then coalesce(
m,
n)
end) as total from joined
group by {grouping}"""


class Condition:
    def __init__(self, rng):
        self.column, self.sign, self.bound = rng.choice("nm"), rng.choice(list(SIGNS)), rng.randrange(3)

    def __str__(self):
        return f"{self.column} {self.sign} {self.bound}"

    def divide(self, rows):
        """The rows that it keeps, and the others."""
        known = (row for row in rows if row[self.column] is not None)
        kept = [row for row in known if SIGNS[self.sign](row[self.column], self.bound)]
        return kept, [row for row in rows if row not in kept]


def random_rows(rng, column):
    """The first has no NULL, which gives the columns their types."""
    later = ({name: rng.choice([None, 0, 1, 2]) for name in ("k", column)} for _ in range(rng.randrange(6)))
    return [{"k": rng.randrange(3), column: rng.randrange(3)}, *later]


def expected_branches(events, people, join, conditions):
    pairs = [(e, p) for e in events for p in people if e["k"] is not None and e["k"] == p["k"]]
    lone = [e | {"m": None} for e in events if all(e is not each for each, _ in pairs)]
    rows = [e | p for e, p in pairs] + (lone if join == "left" else [])
    found = [(2, "matches", pairs), (2, "left", lone)]
    for line, condition in zip((3, 4), conditions[:2], strict=True):
        rows, rejected = condition.divide(rows)
        found += [(line, "keeps", rows), (line, "rejects", rejected)]
    first_arm, rest = conditions[2].divide(rows)
    second_arm, rest = conditions[3].divide(rest)
    found += [(6, "when", first_arm), (7, "when", second_arm)]
    found += [(8, "coalesce", [row for row in second_arm if row["m"] is not None])]
    found += [(9, "coalesce", [row for row in second_arm if row["m"] is None]), (10, "else", rest)]
    found += [(11, "group", len({row["k"] for row in rows}) < len(rows))]
    return [(line, kind, bool(reached)) for line, kind, reached in found]


@pytest.mark.parametrize("seed", range(12))
def test_branches_agree_with_python(any_playground, seed):
    rng = random.Random(seed)
    inputs = {"events": random_rows(rng, "n"), "people": random_rows(rng, "m")}
    join, conditions = rng.choice(["left", "inner"]), [Condition(rng) for _ in range(4)]
    sql = MODEL.format(
        join=join,
        grouping=rng.choice(["k", "1", "rollup (k)"]),
        **{name: f"{{{{ source('raw', '{name}') }}}}" for name in inputs},
        **dict(zip(("first", "second", "third", "fourth"), conditions, strict=True)),
    )
    given = [{"input": f"source('raw', '{name}')", "rows": rows} for name, rows in inputs.items()]
    any_playground.set(sql, f"given: {json.dumps(given)}\nexpect: {{rows: []}}")
    found = json.loads(any_playground.run("--coverage", "--format", "json", "-s", "subject").stdout)
    counted = [(each["line"], each["kind"], each["covered"]) for each in found["branches"]]
    expected = expected_branches(*inputs.values(), join, conditions)
    assert [each for each in counted if each[2]] == [each for each in expected if each[2]]
    rest = iter(expected)
    assert all(each in rest for each in counted)  # an uncovered one may be left out as unreachable
