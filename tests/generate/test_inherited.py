"""`generate yaml` copies descriptions and marks down the columns that pass through."""

import yaml
from support import cli
from support.projects import write_project

PEOPLE = "{{ source('raw', 'people') }}"
DOC = "{{ doc('id') }}"
FILES = {
    "models/docs.md": "{% docs id %}A person.{% enddocs %}",
    "models/sources.yml": """
        sources:
          - name: raw
            tables:
              - name: people
                columns:
                  - {name: ID, description: "{{ doc('id') }}"}
                  - {name: boss, description: The boss.}
                  - name: email
                    description: An address.
                    config: {tags: [pii, daily], meta: {contains_pii: true, owner: me}}
        """,
    "models/all.yml": """
        models:
          - name: staged
            columns:
              - name: boss
                description: Mine.
              - name: mail
                config:
                  tags:
                    - kept
              - name: one_tag
                config: {tags: kept}
              - name: cleared
                config: {meta: {pii: false}}
        """,
    "models/staged.sql": f"""
        select id as person_id, boss, email as mail, email as one_tag, email as cleared, id + 1 as later
        from {PEOPLE}
        """,
    "models/mart.sql": "with s as (select * from {{ ref('staged') }}) select * from s",
    "models/stacked.sql": f"""
        select id as same, id as mixed, id as padded, id as risky from {PEOPLE}
        union all select person_id, boss, 0, mail from {{{{ ref('staged') }}}}
        """,
}
MARKS = {"tags": ["pii"], "meta": {"contains_pii": True}}


def test_descriptions_and_marks_follow_unchanged_columns(tmp_path):
    outcome = cli.run(write_project(tmp_path, FILES), "generate yaml")
    assert outcome.exit_code == 0, outcome.output
    found = {
        f"{model['name']}.{column['name']}": (column.get("description"), column.get("config"))
        for model in yaml.safe_load((tmp_path / "models/all.yml").read_text())["models"]
        for column in model["columns"]
    }
    assert found == {
        "staged.person_id": (DOC, None),
        "staged.boss": ("Mine.", None),
        "staged.mail": ("An address.", MARKS | {"tags": ["kept", "pii"]}),
        "staged.one_tag": ("An address.", MARKS | {"tags": ["kept", "pii"]}),
        "staged.cleared": ("An address.", {"meta": {"pii": False}}),
        "staged.later": (None, None),
        "mart.person_id": (DOC, None),
        "mart.boss": ("Mine.", None),
        "mart.mail": ("An address.", MARKS),
        "mart.one_tag": ("An address.", MARKS),
        "mart.cleared": ("An address.", None),
        "mart.later": (None, None),
        "stacked.same": (DOC, None),
        "stacked.mixed": (None, None),
        "stacked.padded": (None, None),
        "stacked.risky": (None, MARKS),
    }
    assert "Nothing to add" in cli.run(tmp_path, "generate yaml").output
