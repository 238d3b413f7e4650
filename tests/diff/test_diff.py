"""`assay diff` on one branch that makes every kind of change."""

import shutil

import duckdb
import pytest
from support import cli
from support.branches import branch_of, diff, git

EVENTS = "{{ source('raw', 'events') }}"
ORDERS = "{{ source('raw', 'orders') }}"
SELF_JOIN = """
    with firsts as (select id, min(n) as first_n from {0} group by id)
    select e.id, e.n, f.first_n from {0} e left join firsts f on e.id = f.id where e.n >= 10
    """
WINDOW = "select id, n, min(n) over (partition by id) as first_n from {0} where n >= 10"
GROWING = f"""{{{{ config(materialized='incremental', unique_key='%s') }}}}
    select id, n from {EVENTS}
    {{%% if is_incremental() %%}} where n %s (select max(n) from {{{{ this }}}}) {{%% endif %%}}"""
ALL_BUT = f"""select 1 as one {{%% for c in adapter.get_columns_in_relation({EVENTS[3:-3]})
    if c.name not in ['%s'] %%}}, {{{{ c.name }}}} {{%% endfor %%}} from {EVENTS}"""
DAYS = f"select n from {EVENTS}, range(date '2023-01-01', date %s, interval 1 day)"
OVERWRITING = (
    "{{ config(materialized='incremental', incremental_strategy='%s', partition_by='id') }} select 1 id"
)
LINES = "{{ source('raw', 'lines') }}"
EPHEMERAL = "{{ config(materialized='ephemeral') }}"


def ref(name):
    return f"{{{{ ref('{name}') }}}}"


def joins(other, key):
    tables = f"{ref('staged_lines')} l %s join {ref(other)} o on l.order_id = o.{key}"
    return (f"select l.order_id from {tables % kind}" for kind in ("inner", "left"))


def on_target(name, sql):
    return f"select id from {EVENTS} {{% if target.{name} == 'prod' %}} {sql} {{% endif %}}"


# By model: its SQL before and after, and its status. One with no status must not be listed.
MODELS = {
    "firsts": (SELF_JOIN.format(EVENTS), WINDOW.format(EVENTS), "changed"),
    "layout": (f"select e.id from {EVENTS} e", f"-- ids\nSELECT\n  E.ID\nFROM {EVENTS} e", "same"),
    "text_case": (f"select 'a' as x from {EVENTS}", f"select 'A' as x from {EVENTS}", "changed"),
    "reworded": (
        f"select id from {EVENTS} where n > 1",
        f"select id from {EVENTS} where 1 < n",
        "no_difference_found",
    ),
    "wider": (f"select id from {EVENTS}", f"select id, n from {EVENTS}", "extended"),
    "less_distinct": (*(f"select distinct id{more} from {EVENTS}" for more in ("", ", n")), "changed"),
    "skips_undeclared": (ALL_BUT % "n", ALL_BUT % "n', 'tier", "unsupported"),
    "narrower": (f"select id, n from {EVENTS}", f"select id from {EVENTS}", "changed"),
    "passes_on": (f"select * from {ref('narrower')}", ..., None),
    "reads_lost": (f"select n from {ref('passes_on')}", ..., "broken"),
    "by_macro": (f"select {{{{ outer_rate('n') }}}} as x from {EVENTS}", ..., "changed"),
    "by_var": (f"select id from {EVENTS} where n > {{{{ var('least') }}}}", ..., "changed"),
    "untouched": (
        f"select id, '{{{{ invocation_id }}}}' as run, {{{{ var('kept') }}}} k from {EVENTS}",
        ...,
        None,
    ),
    "inlined": (
        f"{EPHEMERAL} select n + 1 as m from {EVENTS}",
        f"{EPHEMERAL} select n + 2 as m from {EVENTS}",
        "changed",
    ),
    "by_ephemeral": (f"select m from {ref('inlined')}", ..., "changed"),
    "later_run": (GROWING % ("id", ">"), GROWING % ("id", ">="), "changed"),
    "other_key": (GROWING % ("id", ">"), GROWING % ("n", ">"), "unsupported"),
    "in_prod": (on_target("name", "where n > 1"), on_target("name", "where n > 2"), "changed"),
    "never_taken": (on_target("schema", "where n > 1"), on_target("schema", "where n > 2"), "unsupported"),
    "by_switch": (f"select id from {EVENTS} {{{{ switched() }}}}", ..., "changed"),
    "by_hidden_arm": (f"select id from {EVENTS} {{{{ hidden() }}}}", ..., "unsupported"),
    "by_argument": (f"select id from {EVENTS} {{{{ chosen(target.schema) }}}}", ..., "unsupported"),
    "other_argument": (f"select id from {EVENTS} {{{{ chosen('dev') }}}}", ..., None),
    "after_return": (f"select id from {EVENTS} {{{{ leaves() }}}}", ..., "unsupported"),
    "hidden_call": (on_target("schema", "where {{ rate('n') }} > 1"), ..., "unsupported"),
    "hidden_var": (on_target("schema", "where n > {{ var('least') }}"), ..., "unsupported"),
    "inline": (*(f"select {{{{ {n} if target.schema == 'prod' else 0 }}}} x" for n in (1, 2)), "unsupported"),
    "by_chance": (*(f"select id, random() + {n} as r from {EVENTS}" for n in (1, 2)), "unsupported"),
    "old_name": (f"select id, n * 7 as weekly from {EVENTS}", None, None),
    "new_name": (None, f"select id, n * 7 as weekly from {EVENTS}", "same"),
    "follows": (f"select weekly from {ref('old_name')}", f"select weekly from {ref('new_name')}", "same"),
    "takes_filter": (
        f"select id, n from {EVENTS}",
        f"select id, n from {EVENTS} where n > 5",
        "no_difference_found",
    ),
    "gives_filter": (
        f"select id from {ref('takes_filter')} where n > 5",
        f"select id from {ref('takes_filter')}",
        "no_difference_found",
    ),
    "shared": (f"select id, n from {EVENTS}", f"select id, n from {EVENTS} where n > 6", "changed"),
    "one_reader": (
        f"select id from {ref('shared')} where n > 6",
        f"select id from {ref('shared')}",
        "no_difference_found",
    ),
    "other_reader": (f"select id from {ref('shared')}", ..., None),
    "hides": (f"select id, n + 1 as m from {EVENTS}", f"select id, n + 3 as m from {EVENTS}", "changed"),
    "ignores": (
        f"select id from {ref('hides')}",
        f"select id as id from {ref('hides')}",
        "no_difference_found",
    ),
    "split_off": (None, f"select id, sum(n) as total from {EVENTS} group by id", "added"),
    "split": (
        f"select id, sum(n) * 2 as twice from {EVENTS} group by id",
        f"select id, total * 2 as twice from {ref('split_off')}",
        "no_difference_found",
    ),
    "split_badly": (
        f"select id, max(n) as most from {EVENTS} group by id",
        f"select id, total as most from {ref('split_off')}",
        "changed",
    ),
    "rare": (None, f"select n from {EVENTS} where md5(n::text) = '{'0' * 32}'", "added"),
    "gains_rare": (
        f"select id from {EVENTS}",
        f"select id from {EVENTS} union all select * from {ref('rare')}",
        "changed",
    ),
    "by_dummy_date": (DAYS % "'2023-01-03'", DAYS % "'{{ var('until') }}'", "changed"),
    "no_days": (*(DAYS % "'{{ var('until') }}'" + f" where n > {n}" for n in (1, 2)), "unsupported"),
    "overwrites": (OVERWRITING % "append", OVERWRITING % "insert_overwrite", "unsupported"),
    "merged_away": (f"select order_id as sale, amount - 1 as net from {ORDERS}", None, "removed"),
    "merged": (
        f"select net * 3 as x from {ref('merged_away')}",
        f"select (amount - 1) * 3 as x from {ORDERS}",
        "no_difference_found",
    ),
    "fans_out": (
        f"select order_id from {ORDERS}",
        f"select order_id from {ORDERS} left join {EVENTS} on id = order_id",
        "changed",
    ),
    "loosened": (
        *(
            f"select id, n, amount from {EVENTS} {kind} join {ORDERS} on id = order_id where n {sign} 0"
            for kind, sign in (("inner", ">"), ("left", ">="))
        ),
        "changed",
    ),
    "never_matches": (
        *(
            f"select id, amount from {EVENTS} left join {ORDERS} on md5(order_id::text) = '{each}'"
            for each in ("5f" * 16, "6e" * 16)
        ),
        "no_difference_found",
    ),
    "loses_key": (*(f"select {d} id, n from {EVENTS}" for d in ("distinct", "")), "changed"),
    "staged": (f"select order_id as sale, amount from {ORDERS}", ..., None),
    "staged_lines": (f"select * from {LINES}", ..., None),
    "staged_some": (f"select * from {ORDERS} where amount > 0", ..., None),
    "staged_twice": (f"select order_id, unnest([1, 2]) as part from {ORDERS}", ..., None),
    "trusts_key": (
        *(f"select {d} sale from {ref('staged')}" for d in ("distinct", "")),
        "no_difference_found",
    ),
    "lost_key": (*(f"select {d} order_id from {ref('staged_twice')}" for d in ("distinct", "")), "changed"),
    "trusts_link": (*joins("staged", "sale"), "no_difference_found"),
    "lost_link": (*joins("staged_some", "order_id"), "changed"),
    "tested": (f"select n + 1 as m from {EVENTS}", f"select n + 2 as m from {EVENTS}", "changed"),
    "weakly_tested": (f"select n + 2 as m from {EVENTS}", f"select n * 2 as m, id from {EVENTS}", "changed"),
}
PROPERTIES = """
    sources:
      - name: raw
        tables:
          - {name: events, columns: [{name: id, data_type: int}, {name: n, data_type: int}]}
          - name: orders
            columns:
              - {name: order_id, data_type: int, data_tests: [unique, not_null]}
              - {name: amount, data_type: int}
          - name: lines
            columns:
              - name: order_id
                data_type: int
                data_tests:
                  - not_null
                  - relationships: {arguments: {to: "source('raw', 'orders')", field: order_id}}
    models:
      - {name: fans_out, columns: [{name: order_id, data_tests: [unique, not_null]}]}
      - {name: loses_key, constraints: [{type: primary_key, columns: [id, n]}]}
      - name: loosened
        columns:
          - name: id
            constraints: [{type: not_null}]
            data_tests:
              - relationships: {arguments: {to: "source('raw', 'orders')", field: order_id}}
              - relationships: {arguments: {to: "ref('wider')", field: id}}
          - name: n
            data_tests:
              - positive: {config: {severity: warn}}
              - not_null
          - name: amount
            data_tests:
              - not_null: {config: {where: "n = 0"}}
              - positive: {config: {where: "n > 0"}}
    """
ARMS = """
    {% macro is_strict() %}{{ return(target.name == 'prod') }}{% endmacro %}
    {% macro switched() %}{% if is_strict() %} LIMIT {% endif %}{% endmacro %}
    {% macro hidden() %}{% set s = target.schema %}{% if s == 'prod' %} LIMIT {% endif %}{% endmacro %}
    {% macro chosen(kind) %}{% if kind == 'prod' %} LIMIT {% endif %}{% endmacro %}
    {% macro leaves() %}{% if target.schema != 'prod' %}{{ return('') }}{% endif %} LIMIT {% endmacro %}
    """
TESTS = """
    unit_tests:
      - name: adds_two
        model: tested
        given: [{input: "source('raw', 'events')", rows: [{n: 1}]}]
        expect: {rows: [{m: 3}]}
      - name: two_gives_four
        model: weakly_tested
        given: [{input: "source('raw', 'events')", rows: [{id: 1, n: 2}]}]
        expect: {rows: [{m: 4, id: 1}]}
    """


def files(side):
    texts = {f"models/{name}.sql": sql[side] for name, sql in MODELS.items() if sql[side] is not ...}
    return {
        **{path: text for path, text in texts.items() if side or text},
        "dbt_project.yml": "name: demo\nprofile: demo\n"
        f"vars: {{least: {3 + side}, kept: 1, until: '2000-01-01'}}\n",
        "models/properties.yml": PROPERTIES,
        # It selects no model, and must hide no change.
        "selectors.yml": "selectors: [{name: nightly, default: true, definition: 'test_type:unit'}]",
        "macros/positive.sql": "{% test positive(model, column_name) %}"
        "select * from {{ model }} where {{ column_name }} <= 0{% endtest %}",
        "tests/no_zero.sql": f"select * from {ref('loosened')} where n = 0",
        "seeds/rates.csv": ("code,rate\nNO,1\nSE,2\nDK,3\n", "code,rate\nDK,3\nNO,1\nSE,5\n")[side],
        "macros/outer.sql": "{% macro outer_rate(x) %}{{ rate(x) }}{% endmacro %}",
        "macros/rate.sql": f"{{% macro rate(x) %}}{{{{ x }}}} * {2 + side}{{% endmacro %}}",
        "macros/arms.sql": ARMS.replace("LIMIT", f"where n > {side}"),
        **({"models/tests.yml": TESTS} if side else {}),
    }


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return branch_of(tmp_path_factory.mktemp("repository"), files(0), files(1))


@pytest.fixture(scope="module")
def models(project):
    state = git(project, "status", "--porcelain")
    code, models = diff(project)
    assert (code, git(project, "status", "--porcelain")) == (1, state)
    return models


def test_each_change_has_its_status(models):
    wanted = {name: status for name, (_, _, status) in MODELS.items() if status}
    assert {name: each["status"] for name, each in models.items()} == wanted
    assert models["new_name"]["renamed_from"] == "old_name"


def test_plain_duckdb_gives_the_same_results_on_the_example(models):
    example = models["firsts"]["example"]
    rows = example["given"]["source('raw', 'events')"]
    with duckdb.connect() as database:
        database.execute("create table events (id int, n int)")
        database.executemany("insert into events values (?, ?)", [(r.get("id"), r.get("n")) for r in rows])
        for side, sql in (("before", SELF_JOIN), ("after", WINDOW)):
            result = database.execute(sql.format("events")).fetchall()
            assert [tuple(row.values()) for row in example[side]] == result
    assert example["before"] != example["after"]
    assert len(rows) <= 2


def test_only_a_test_that_tells_the_versions_apart_counts(models):
    assert [name for name, each in models.items() if each["is_tested"]] == ["tested"]


def test_it_names_broken_data_tests_and_what_a_column_reaches(models):
    assert [each["test"] for each in models["fans_out"]["breaks"]] == ["unique on order_id"]
    assert [each["test"] for each in models["loses_key"]["breaks"]] == ["unique on id, n"]
    (lost,) = models["narrower"]["columns"]
    assert (lost["name"], lost["change"]) == ("n", "removed")
    assert "reads_lost.n" in lost["reaches"]["columns"]


def test_any_kind_of_data_test_is_named_if_only_the_new_sql_can_fail_it(models):
    broken = {each["test"]: each["after"] for each in models["loosened"]["breaks"]}
    assert set(broken) == {
        "not_null on id",
        "relationships on id",
        "positive on n",
        "not_null on n, amount",
        "no_zero",
    }
    assert broken["not_null on n, amount"] == [{"n": 0, "amount": None}]


def test_it_says_when_no_input_made_a_changed_condition_true(models, project):
    assert not models["trusts_link"]["searched"][0]["unreached"]
    assert (
        "Check this change by hand, since no input had"
        in cli.run(project, "diff", "-s", "never_matches").stdout
    )


def test_an_edited_seed_shows_the_lines_that_it_gains_and_loses(project):
    text = cli.run(project, "diff", "-s", "layout").stdout
    assert "The seed rates loses 1 line: 'SE,2'.\nThe seed rates gains 1 line: 'SE,5'." in text


def test_a_selected_model_is_judged_with_its_whole_chain(project):
    code, models = diff(project, "-s", "takes_filter")
    assert (code, list(models)) == (0, ["takes_filter"])


def test_an_undeclared_column_that_the_jinja_leaves_out_is_named(models):
    assert any("'tier'" in each["message"] for each in models["skips_undeclared"]["problems"])


def test_a_dummy_date_that_may_explain_the_result_is_named(models):
    named = {name for name, each in models.items() if "until as 2000-01-01" in " ".join(each["notes"])}
    assert named == {"by_dummy_date", "no_days"}


def test_a_config_that_kept_its_value_is_not_called_a_change(models):
    (problem,) = models["overwrites"]["problems"]
    assert "`incremental_strategy`" in problem["message"]


def test_a_removed_column_alone_does_not_fail_the_run(project):
    code, models = diff(project, "-s", "narrower")
    assert (code, models["narrower"]["status"]) == (0, "changed")


def test_differing_cells_are_marked_in_each_format(project):
    for form in ("text", "markdown", "github"):
        assert "^^^^^^^" in cli.run(project, "diff", "-s", "firsts", "--format", form).stdout


@pytest.mark.slow
def test_it_passes_once_the_examples_are_saved_and_the_rest_is_accepted(project, tmp_path):
    own = shutil.copytree(project.parent, tmp_path / "copy") / project.name
    failing = ("firsts", "inlined", "by_ephemeral", "later_run", "in_prod", "split_badly", "weakly_tested")
    chosen = ("-s", " ".join([*failing, "other_key"]))
    assert diff(own, *chosen, "--save")[0] == 1
    assert diff(own, "-s", "other_key", "--write-baseline")[0] == 0
    code, models = diff(own, *chosen)
    assert code == 0
    assert {name for name, each in models.items() if each["is_tested"]} == set(failing)
    assert set(cli.statuses(own).values()) == {"pass"}
