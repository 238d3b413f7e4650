"""When two queries count as the same."""

import pytest

from assay.sql.wording import wording_of
from assay.warehouses import warehouse_for


@pytest.mark.parametrize(
    ("adapter", "one", "other", "is_same"),
    [
        ("postgres", "select t.a from t order by a", "SELECT T.A /* a */\nFROM T ORDER\n BY A", True),
        ("postgres", "select 'a b'", "select 'a  b'", False),
        ("postgres", "select '-- a'", "select '-- b'", False),
        ("postgres", 'select "a" from t', 'select "A" from t', False),
        ("snowflake", "select v:id from t", "select v:Id from t", False),
        ("snowflake", "select v:t.id from t", "select v:t.Id from t", False),
        ("bigquery", "select v.id from t", "select v.Id from t", False),
        ("bigquery", "select to_json(struct(1 as a))", "select to_json(struct(1 as A))", False),
    ],
)
def test_only_layout_comments_and_idle_case_are_ignored(adapter, one, other, is_same):
    syntax = warehouse_for(adapter).syntax
    assert (wording_of(one, syntax, {}) == wording_of(other, syntax, {})) is is_same
