"""The select that `keys --sql` prints runs, and gives the values back."""

from decimal import Decimal

import pytest
from support.remote import RemoteError


def extracted(asked, documents):
    table = asked.table({"doc": "text"}, [(each,) for each in documents])
    found = asked.ask("_keys_command", names=table.names, column="doc", where=None, max_depth=5, extract=True)
    return asked.warehouse.query(f"select {', '.join(found['expressions'])} from {found['table']}")


@pytest.mark.parametrize(
    ("documents", "column", "values"),
    [
        (['{"a": 1.5}', '{"a": 9007199254740993}'], "a", {Decimal("1.5"), 9007199254740993}),
        (['{"a": {"0": {"b": {"c": 1}}}}', '{"a": [{"b": {"c": "x"}}]}'], "a_0_b_c", {1, None}),
        (['{"0": 1}', '["x"]'], "key_0", {1, None}),
    ],
)
def test_no_value_is_changed_or_made_up(asked_locally, documents, column, values):
    assert {row[column] and Decimal(row[column]) for row in extracted(asked_locally, documents)} == values


def test_broken_text_is_skipped_or_refused(asked_locally):
    documents = ['{"a": 1}', "oops"]
    if asked_locally.warehouse.name == "postgres":
        with pytest.raises(RemoteError, match="Rows that are not JSON: 1"):
            extracted(asked_locally, documents)
    else:
        assert {row["a"] for row in extracted(asked_locally, documents)} == {1, None}
