"""The commands in the README and the docs work."""

import re
import shutil

import duckdb
import pytest
from support import manual
from support.commands import ROOT, call, copy_shop
from support.projects import write_files, write_project

# tests/journey follows the tutorial, and tests/package/test_reference.py runs the macros' pages.
RUN_HERE = [
    page
    for page in manual.PAGES
    if manual.shell_lines(page) and page.stem != "tutorial" and page.parent.name != "macros"
]
# These need a registry or a whole checkout, or never end.
NOT_RUN = re.compile(r"\b(pip|pipx|uv|make|git|pytest) |\bpython3? |--watch|--since|assay diff")

PROFILE = """
    shop:
      target: dev
      outputs:
        dev: {type: duckdb, path: shop.duckdb}
        ci: {type: duckdb, path: shop.duckdb, schema: ci}
        prod: {type: duckdb, path: shop.duckdb, schema: prod}
    """
SEED_PAIR = {
    "models/payments.sql": "select 1 as id",
    "models/orders.sql": "select id from {{ assay.custom_ref('payments', 'TEST_INPUT_payments') }}",
    "seeds/TEST_INPUT_payments.csv": "id\n7\n",
    "seeds/TEST_OUTPUT_orders.csv": "id\n7\n",
    "seeds/seeds.yml": """
        seeds:
          - name: TEST_OUTPUT_orders
            data_tests: [{assay.equality: {arguments: {compare_model: ref('orders')}}}]
        """,
}
PAYMENTS = {
    "models/stg_payments.sql": "select 1 as order_id, 1 as amount",
    "models/order_totals.sql": "select order_id, sum(amount) total from {{ ref('stg_payments') }} group by 1",
}


def with_package(name, folder, files):
    shutil.copytree(ROOT / "packages" / name, folder / "dbt_packages" / name)
    return write_project(folder, files)


def project_for(page, top):
    """The folder in which a reader of the page starts. For most, it is the example project."""
    shop = copy_shop(top / "examples" / "shop")
    match page.stem:
        case "README" | "init":
            return top
        case "deeper-tests":
            return with_package("assay", top / "own", SEED_PAIR)
        case "dbt-unit-testing":
            test = manual.blocks(page, "sql")[0]
            return with_package("dbt_unit_testing", top / "own", PAYMENTS | {"tests/unit/totals.sql": test})
        case "generate":
            own = write_project(top / "own", {})
            with duckdb.connect(own / "warehouse.duckdb") as database:
                database.execute("create schema raw; create table raw.orders (id int, amount int)")
            return own
        case "warehouse-engine":
            write_files(shop, {"profiles.yml": PROFILE})
        case "real-tables":
            events = """select '{"user": {"name": "a"}}'::json as payload"""
            write_files(shop, {"profiles.yml": PROFILE, "models/events.sql": events})
            for target in ("dev", "prod"):
                call(shop, "dbt", "run", "--target", target)
    return shop


@pytest.mark.slow
@pytest.mark.parametrize("page", RUN_HERE, ids=lambda page: page.stem)
def test_the_commands_run(page, tmp_path):
    folder = project_for(page, tmp_path)
    for line in (line for line in manual.shell_lines(page) if not NOT_RUN.search(line)):
        program, *words = manual.commands_in(line)[0]
        if program == "cd":
            folder /= words[0]
        else:
            call(folder, "sh", "-ec", line)


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_assay_has_each_command_and_option_that_a_page_names(page):
    for line in manual.shell_lines(page):
        manual.check_calls(line)
    # In a sentence, a command may lack its arguments.
    for mention in re.findall(r"`assay ([a-z][^`]*)`", page.read_text("utf-8")):
        command, words = manual.command_of(mention.split())
        known = {"--help", *(name for option in command.params for name in option.opts)}
        assert {word for word in words if word.startswith("-")} <= known, mention
