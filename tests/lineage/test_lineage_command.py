import json

import pytest
from support import cli


@pytest.fixture
def lineage(folder):
    return lambda *words: cli.run(folder, "lineage", "--manifest", folder / "target/manifest.json", *words)


@pytest.fixture
def shown(lineage):
    return lambda *words: json.loads(lineage(*words, "--format", "json").stdout)


def links(listed, *keys):
    def name(end):
        return f"{end['model']}.{end['column']}" if end["column"] else end["model"]

    return {(name(each["from"]), name(each["to"]), each["kind"], *map(each.get, keys)) for each in listed}


def test_a_column_is_followed_up_through_an_ephemeral_star_to_a_seed(shown):
    assert links(shown("totals.TOTAL")["upstream"]) == {
        ("starred.amount", "totals.total", "computed"),
        ("staged.amount", "starred.amount", "unchanged"),
        ("payments.cents", "staged.amount", "computed"),
        ("starred.status", "totals", "filter"),
        ("starred.id", "totals", "group"),
    }


def test_a_column_reaches_only_the_tests_that_read_it(shown):
    assert shown("staged.amount")["reaches"] == {
        "columns": ["starred.amount", "totals.total"],
        "rows": [],
        "data_tests": ["no_refunds", "not_null_staged_amount", "not_null_totals_total"],
        "unit_tests": ["adds_up"],
        "exposures": ["board"],
    }
    unread = shown("staged.note")["reaches"]
    assert (unread["data_tests"], unread["unit_tests"], unread["exposures"]) == ([], [], [])


def test_a_filter_reaches_the_rows(shown):
    reaches = shown("payments.status")["reaches"]
    assert (reaches["rows"], reaches["exposures"]) == (["totals"], ["board"])


def test_both_runs_are_followed_through_a_star_over_an_undeclared_source(shown):
    assert links(shown("raw.events.seen")["downstream"], "run") == {
        ("raw.events.seen", "opened.seen", "unchanged", None),
        ("opened.seen", "growing.seen", "unchanged", None),
        ("opened.seen", "growing", "filter", "incremental"),
        ("growing.seen", "growing", "filter", "incremental"),
    }


def test_a_field_is_named(shown):
    assert ("opened.payload", "growing.city", "computed", "city") in links(
        shown("growing")["upstream"], "field"
    )


def test_a_name_that_two_tables_may_have_is_not_certain(shown):
    assert links(shown("either.name", "--depth", 1)["upstream"], "is_certain") == {
        ("opened.name", "either.name", "unchanged", False),
        ("raw.people.name", "either.name", "unchanged", False),
        ("opened.id", "either", "join", True),
        ("raw.people.id", "either", "join", True),
    }


def test_versions_and_snapshots(shown):
    assert links(shown("dim.price")["upstream"]) == {("payments.id", "dim_v2.price", "unchanged")}
    assert links(shown("dim.v1.price")["downstream"]) == {("dim_v1.price", "history.price", "unchanged")}
    assert shown("history")["not_followed"] == []


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["outside.x"], "outside: It reads elsewhere.things, which is no ref() or source()."),
        (["raw.people.id"], "garbled: Its SQL cannot be read"),
        (["totals.total", "--depth", 1], "starred.amount  computed; goes on past --depth"),
    ],
)
def test_it_says_where_it_stops(lineage, words, said):
    assert said in lineage(*words).stdout


@pytest.mark.parametrize(
    ("name", "meant"), [("totls.id", "totals"), ("totals.totl", "total"), ("raw.evnts.id", "raw.events")]
)
def test_a_near_name_is_suggested(lineage, name, meant):
    result = lineage(name)
    assert (result.exit_code, f"Did you mean '{meant}'?" in result.stderr) == (2, True)


def test_diamonds_give_one_line_for_each_link(lineage):
    assert lineage("step_20.a").stdout.count("─ step_") == 2 + 19 * 4


def test_names_stay_text_in_mermaid(lineage):
    chart = lineage("either", "--format", "mermaid").stdout
    assert '["a#34;#60;b#62;#93;"]' in chart
    assert "<b>" not in chart
