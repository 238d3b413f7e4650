"""A small shop with faults in its data, built by real dbt."""

import copy
import json
import shutil
import subprocess
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import cli
from support.servers import dbt_program

SHOP = {
    "assay.yml": "lint: {preset: dbt-labs}",
    "models/stg_customers.sql": """
        select * from (values
          (1, 'ann@example.com', 'Leeds', 'ok'),
          (2, 'ann@example.com', null, '<img src=x onerror="document.title=1"></td></script>'),
          (3, 'bo@example.com', null, '=1+1'),
          (4, null, null, '007')
        ) as given (id, email_address, city, note)
    """,
    "models/customers.sql": """
        select c.id, lower(c.email_address) as email, c.city, c.note as "Order Note"
        from {{ ref('stg_customers') }} as c
    """,
    "models/orders.sql": """
        select c.id * 10 as order_id, c.id + 1 as customer_id, c.email as contact, c.id - 3 as amount,
          case when c.id = 1 then 'lost' else 'paid' end as status
        from {{ ref('customers') }} as c
    """,
    "models/broken.sql": "{{ config(materialized='table') }} select cast('in-a-message' as integer) as id",
    "tests/refunds_are_recorded.sql": """
        {{ config(description='A negative amount needs a refund.', store_failures_as='view') }}
        {% set found = run_query("select min(concat(order_id, contact)) from " ~ ref('orders')) %}
        select order_id, upper(contact) as who, amount, contact as "{{ found[0][0] if execute }}"
        from {{ ref('orders') }} where amount < 0
    """,
    "tests/cannot_be_read.sql": """
        {{ config(store_failures_as='view') }} select cast(contact as integer) as n from {{ ref('orders') }}
    """,
    "tests/cannot_run.sql": "select * from {{ ref('orders') }} where cast(contact as integer) = 1",
    "models/shop.yml": """
        groups:
          - {name: finance, owner: {name: Finance team}}
        sources:
          - name: raw
            schema: "{{ target.schema }}"
            config:
              freshness: {warn_after: {count: 12, period: hour}, error_after: {count: 7, period: day}}
            tables:
              - name: payments
                identifier: orders
                config: {loaded_at_field: "now() - interval '3 days 1 hour'"}
              - {name: shipments, identifier: orders, config: {loaded_at_field: now()}}
              - {name: returns, config: {loaded_at_field: now()}}
        models:
          - name: stg_customers
            columns:
              - {name: city, data_tests: [{not_null: {config: {severity: warn}}}]}
          - name: customers
            description: One row for each person who has placed an order.
            config: {meta: {owner: Customer team}}
            columns:
              - {name: id, data_tests: [unique, not_null]}
              - {name: email, config: {tags: [pii]}, data_tests: [unique]}
              - name: city
                data_tests:
                  - not_null: {description: Deliveries are planned by city., config: {alias: select Odd}}
          - name: orders
            config: {group: finance}
            columns:
              - {name: order_id, data_tests: [unique, not_null]}
              - name: customer_id
                data_tests:
                  - relationships:
                      arguments: {to: ref('customers'), field: id}
                      config: {store_failures: false}
              - {name: status, data_tests: [{accepted_values: {arguments: {values: [paid]}}}]}
          - name: broken
            columns:
              - {name: id, data_tests: [unique]}
        exposures:
          - name: revenue
            label: Weekly revenue
            type: dashboard
            url: "javascript:alert(1)"
            owner: {name: Finance team}
            depends_on: [ref('orders')]
        unit_tests:
          - name: lowers_email
            model: customers
            given: [{input: ref('stg_customers'), rows: [{email_address: A}]}]
            expect: {rows: [{email: a}]}
          - name: keeps_city
            model: customers
            given: [{input: ref('stg_customers'), rows: [{city: in-a-fixture}]}]
            expect: {rows: [{city: Hull}]}
    """,
}

# Added to examples/shop. Every piece of SQL that must stay out of the page has "s3cret" in it.
WIDE = ", ".join(f"-1234567.{n:02} * 1000 as amount_{n}" for n in range(1, 13))
ADDED = {
    "models/marts/_added.yml": """
exposures:
  - name: billing
    label: Billing dashboard
    type: dashboard
    owner: {name: Finance team}
    depends_on: [ref('orders')]
models:
  - name: salted
    description: |
      Has **one** row. See [the guide](https://example.com/guide), not [this](javascript:alert(1)).
      ![a chart](https://example.com/chart.png) <script>document.title = 1</script>
    config: {meta: {owner: "The team with a very long name that looks after all of the salted tables"}}
    data_tests:
      - unique: {arguments: {column_name: "id + length('s3cret_key')"}, config: {severity: warn}}
    columns:
      - name: id
        data_tests: [{unique: {config: {severity: warn, where: "code != 's3cret_where'"}}}]
      - name: code
        data_tests: [{accepted_values: {arguments: {values: [s3cret_value]}, config: {severity: warn}}}]
unit_tests:
  - {name: salts, model: salted, given: [], expect: {rows: [{id: 1}, {id: 1}]}}
""",
    "models/marts/salted.sql": """-- s3cret_comment
select id, case when id = 2 and 's3cret_when' != '' then 'a' else md5('s3cret_salt') end as code
from (values (1), (1)) as given (id)
""",
    "models/marts/unread.sql": "{{ config(materialized='ephemeral') }} select 's3cret_error' from from where",
    "models/marts/inlined.sql": "{{ config(materialized='ephemeral') }} select id from {{ ref('salted') }}",
    "tests/has_no_zero.sql": """-- Of an ephemeral model
with a as (select * from {{ ref('inlined') }}) select * from a where id = 0
""",
    "tests/is_wide.sql": "{{ config(severity='warn') }}"
    f"select {WIDE}, date '2026-01-02' as day, md5('s3cret_heading')",
    **{
        f"models/hooked/plain_{n}.sql": "{{ config(post_hook=\"select 's3cret_hook'\") }} select 1 as id"
        for n in range(3)
    },
}


class Page(HTMLParser):
    """The text of the page, and the items of each section's list."""

    def __init__(self, html):
        super().__init__()
        self.html, self.text, self.items, self.tags = html, "", [], []
        self._section = self._item = self._cells = None
        self.feed(html.partition("<body>")[2])
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append(tag)
        if tag == "section":
            self._section = attributes["id"]
        elif "data-status" in attributes:
            self._item = Item(tag, self._section, attributes["data-status"], "", [])
            self.items.append(self._item)
        elif self._item and tag == "tr":
            self._item.rows.append([])
        elif self._item and tag in ("td", "th"):
            self._cells = self._item.rows[-1]
            self._cells.append("")
        elif "download" in attributes:
            self._item.csv = attributes["href"]

    def handle_endtag(self, tag):
        self._cells = None
        if self._item and tag == self._item.tag:
            self._item.text, self._item = " ".join(self._item.text.split()), None

    def handle_data(self, data):
        self.text += data
        if self._item:
            self._item.text += data
        if self._cells:
            self._cells[-1] += data

    def item(self, text, section="problems"):
        (found,) = [each for each in self.items if text in each.text and each.section == section]
        return found

    def statuses(self, *sections):
        return sorted(each.status for each in self.items if each.section in sections)


@dataclass
class Item:
    tag: str
    section: str
    status: str
    text: str
    rows: list
    csv: str = ""


class Reporter:
    """Runs the command on a project, with results and a history of its own."""

    def __init__(self, project, folder):
        self.project, self.results = project, folder / "results"
        self.file, self.history = folder / "page.html", folder / "history.db"
        self.results.mkdir()
        for name in ("run_results.json", "sources.json"):
            if (project.folder / "target" / name).exists():
                shutil.copy(project.folder / "target" / name, self.results)

    def dbt(self, *arguments):
        return self.project.dbt(*arguments, "--target-path", self.results)

    def edit_results(self, change):
        file = self.results / "run_results.json"
        document = json.loads(file.read_text())
        change(document)
        file.write_text(json.dumps(document))

    def run(self, *arguments):
        self._free_duckdb()
        places = ("--output", self.file, "--results", self.results, "--history", self.history)
        return cli.run(self.project.folder, "report", *places, *arguments)

    def page(self, *arguments):
        self.outcome = self.run(*arguments)
        assert self.outcome.exit_code == 0, self.outcome.output
        return Page(self.file.read_text(encoding="utf-8"))

    def _free_duckdb(self):
        """The tests' own dbt keeps the file locked until it turns to another database."""
        if "db.duckdb" in (profile := (self.project.folder / "profiles.yml").read_text()):
            empty = copy.copy(self.project)
            empty.folder = self.project.folder.with_name("empty")
            elsewhere = profile.replace("db.duckdb", "other.duckdb")
            empty.write({"dbt_project.yml": "name: demo\nprofile: demo\n", "profiles.yml": elsewhere})
            assert empty.dbt("show", "--inline", "select 1").success


@pytest.fixture(scope="session")
def reporter_for(tmp_path_factory):
    return lambda project: Reporter(project, tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def shop(local_warehouse):
    """The test of `broken` is left out of the run."""
    project = local_warehouse.project(SHOP, packages=())
    project.dbt("run", "--exclude", "broken")
    project.dbt("source", "freshness")
    project.dbt("test", "--store-failures", "--exclude", "broken", "test_type:unit")
    return project


@pytest.fixture(scope="session")
def broken_shop(tmp_path_factory):
    """examples/shop, built with a fault that a unit test finds, so that dbt skips three models."""
    folder = tmp_path_factory.mktemp("broken") / "shop"
    built = shutil.ignore_patterns("target", "logs", "*.duckdb", "*.db")
    shutil.copytree(Path(__file__).parents[2] / "examples" / "shop", folder, ignore=built)
    orders = (folder / "models/marts/orders.sql").read_text().replace("subtotal >=", "subtotal >")
    for path, text in {**ADDED, "models/marts/orders.sql": orders}.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    command = [dbt_program("duckdb"), "build", "--store-failures"]
    # The fault fails this test too, and dbt runs whichever of the two comes first, by chance.
    command += ["--exclude", "shipping_follows_the_project_vars"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert "ERROR=1 " in done.stdout, done.stdout
    return SimpleNamespace(folder=folder)


@pytest.fixture
def reporter(shop, reporter_for):
    return reporter_for(shop)
