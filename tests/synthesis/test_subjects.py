"""A model's renderings, and the types and rules of their inputs."""

from dataclasses import replace

import pytest
from support.projects import load

from assay.core.errors import AssayError
from assay.execution.context import RunContext
from assay.execution.run import run_model
from assay.sql.types import Kind
from assay.synthesis.renderings import subjects_of
from assay.synthesis.space.example import Example
from assay.synthesis.subject import CLOCKS

EVENTS, TYPED, PARENT = "source('raw', 'events')", "source('raw', 'typed')", "ref('parent')"


@pytest.fixture
def subjects(parsed_playground):
    folder = parsed_playground("duckdb")
    parsed = load(folder, manifest=folder / "target" / "manifest.json")

    def make(sql, *, model="subject", parent=None, tests=()):
        """Each of `tests` is on the source `typed`: a name, arguments and a config."""
        texts = {f"models/{model}.sql": sql} | ({"models/parent.sql": parent} if parent else {})
        node = parsed.nodes[f"model.demo.{model}"]
        node = replace(node, parents=tuple(key for key, each in parsed.nodes.items() if each.call in sql))
        on = {"depends_on": {"nodes": ["source.demo.raw.typed"]}}
        entries = {
            at: {**on, "test_metadata": {"name": name, "kwargs": arguments}, "config": config}
            for at, (name, arguments, config) in enumerate(tests)
        }
        nodes = {**parsed.nodes, node.unique_id: node}
        context = RunContext(
            replace(parsed.with_texts(texts), nodes=nodes, load_rest=lambda: {"nodes": entries})
        )
        found = subjects_of(node, context)
        for subject in found:
            example = subject.space.plain_example()
            if not subject.reads_clock:
                assert run_model(subject.scenario(example), context).rows == subject.run(example).rows
        return found

    return make


def test_undeclared_columns_are_typed_by_use_then_by_name(subjects):
    (subject,) = subjects(
        "select id, is_late, label, shipped_at, cast(born as date) as born, size * 2 as twice, "
        "doc ->> 'a' as a, box.width + 1 as wider, due_date - 1 as warned "
        "from {{ source('raw', 'events') }}"
    )
    assert {field.name: field.kind for field in subject.space.tables[EVENTS].read} == {
        "id": Kind.INTEGER,
        "is_late": Kind.BOOLEAN,
        "label": Kind.TEXT,
        "shipped_at": Kind.TIMESTAMP,
        "born": Kind.DATE,
        "size": Kind.INTEGER,
        "doc": Kind.JSON,
        "box": Kind.STRUCT,
        "due_date": Kind.DATE,
    }


def test_a_guess_that_does_not_bind_is_mended(subjects):
    (subject,) = subjects(
        "select bit_count(mask) as bits, dayname(seen) as d from {{ source('raw', 'events') }}"
    )
    assert [field.kind for field in subject.space.tables[EVENTS].read] == [Kind.INTEGER, Kind.DATE]


def test_a_type_is_learnt_from_the_parent_that_passes_the_column_on(subjects):
    parent = "select points as earned from {{ source('raw', 'people') }} where points > 3"
    (subject,) = subjects("select earned from {{ ref('parent') }}", parent=parent)
    assert subject.space.field(PARENT, "earned").kind is Kind.INTEGER


def test_a_result_that_depends_on_a_guessed_type_is_in_no_doubt(subjects):
    (subject,) = subjects("select cast(seen_at as text) as seen from {{ source('raw', 'events') }}")
    assert subject.run(subject.space.plain_example()).rows == [("2024-01-10 10:00:00",)]


def test_declared_text_spells_what_it_is_cast_to(subjects):
    (subject,) = subjects("select cast(code as date) as day from {{ source('raw', 'typed') }}")
    assert subject.space.plain(TYPED, "code") == "2024-01-10"


def test_rows_are_those_that_the_parent_could_give(subjects):
    parent = """
        with grouped as (
            select team, count(*) as n, case when count(*) > 5 then 'big' else 'small' end as size
            from {{ source('raw', 'people') }} group by team
        ) select * from grouped"""
    (subject,) = subjects("select 1 as a from {{ ref('parent') }} where team > size and n > 1", parent=parent)
    table = subject.space.tables[PARENT]
    assert (table.keys, table["size"].accepted, table["n"].low) == ((("team",),), ("big", "small"), 0)
    assert table["n"].not_null and not table["team"].not_null


@pytest.mark.parametrize(
    ("name", "arguments", "config", "possible", "impossible"),
    [
        ("not_null", {"column_name": "id"}, {}, [{"id": 1}], [{"code": "a"}]),
        ("not_null", {"column_name": "id"}, {"where": "code = 'a'"}, [{"code": "b"}], [{"code": "a"}]),
        ("not_null", {"column_name": "id"}, {"where": "day > current_date"}, [{"id": 1}], [{"code": "a"}]),
        ("not_null", {"column_name": "id"}, {"severity": "warn"}, [{"code": "a"}], None),
        ("unique", {"column_name": "id"}, {}, [{"code": "a"}] * 2, [{"id": 1}] * 2),
        ("accepted_values", {"column_name": "id", "values": ["3"]}, {}, [{"id": 3}], [{"id": 1}]),
        ("not_accepted_values", {"column_name": "id", "values": [1]}, {}, [{"id": 3}], [{"id": 1}]),
        ("not_empty_string", {"column_name": "code"}, {}, [{"code": "a"}], [{"code": " "}]),
        (
            "accepted_range",
            {"column_name": "id", "max_value": 5, "inclusive": False},
            {},
            [{"id": 4}],
            [{"id": 5}],
        ),
        ("expression_is_true", {"column_name": "id", "expression": ">= 5"}, {}, [{"id": 5}], [{"id": 4}]),
        (
            "expression_is_true",
            {"expression": "id > price"},
            {},
            [{"id": 2, "price": 1}],
            [{"id": 1, "price": 1}],
        ),
        (
            "unique_combination_of_columns",
            {"combination_of_columns": ["id", "code"]},
            {},
            [{"id": 1, "code": "a"}, {"id": 1}],
            [{"id": 1}] * 2,
        ),
        (
            "expect_column_values_to_match_like_pattern",
            {"column_name": "code", "like_pattern": "a.%"},
            {},
            [{"code": "a.b"}],
            [{"code": "ab"}],
        ),
    ],
)
def test_data_tests_say_which_rows_are_possible(subjects, name, arguments, config, possible, impossible):
    sql = "select id from {{ source('raw', 'typed') }} where id > price or code = 'a' or day is null"
    (subject,) = subjects(sql, tests=[(name, arguments, config)])
    assert subject.space.allows(Example({TYPED: possible}))
    assert subject.space.allows(subject.space.plain_example(2))
    assert impossible is None or not subject.space.allows(Example({TYPED: impossible}))


def test_a_seed_lends_its_values(subjects):
    (subject,) = subjects("select code from {{ ref('countries') }}")
    assert subject.run(subject.space.plain_example(2)).rows == [("NO",), ("SE",)]


def test_an_incremental_model_has_both_runs(subjects):
    sql = """select id from {{ source('raw', 'events') }}
        {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}"""
    full, later = subjects(sql, model="growing")
    assert (list(full.space.tables), list(later.space.tables)) == ([EVENTS], [EVENTS, "this"])
    assert later.run(Example({EVENTS: [{"id": 1}, {"id": 2}], "this": [{"id": 1}]})).rows == [(2,)]


def test_variables_reach_every_arm(subjects):
    found = subjects("""
        {% if var('rate') > 5 %} select 1 as a
        {% elif env_var('REGION', 'us') == 'eu' %}
        select {% if var('extra', false) %} 2 {% else %} 3 {% endif %} as a
        {% else %} select 4 as a {% endif %}""")
    assert sorted(subject.run(Example()).rows[0][0] for subject in found) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "clock", ["year(current_date)", "{{ run_started_at.year }}", "{{ modules.datetime.date.today().year }}"]
)
def test_every_clock_is_found_and_stopped(subjects, clock):
    (subject,) = subjects(f"select {clock} as a")
    assert subject.reads_clock
    assert [subject.run(Example(), now).rows[0][0] for now in CLOCKS] == [now.year for now in CLOCKS]


def test_a_table_that_a_macro_lists_always_names_its_columns(subjects):
    (subject,) = subjects("""
        with listed as (select {{ column_list(source('raw', 'events')) }} from {{ source('raw', 'events') }})
        select amount from listed""")
    assert not subject.space.allows(Example())
    assert subject.run(subject.space.repaired(Example())).rows == [(100,)]


def test_a_model_that_no_rows_could_run_says_why(subjects):
    with pytest.raises(AssayError, match="missing"):
        subjects("select missing from {{ ref('contracted') }}")
