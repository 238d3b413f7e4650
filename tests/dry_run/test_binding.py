import pytest

from assay.dry_run.binding import bind
from assay.dry_run.names import suggestion
from assay.engine.base import Limits
from assay.sql.problems import Code, SqlError, UnsupportedSql
from assay.sql.tables import KnownColumn, Schema, TableName
from assay.sql.types import Kind
from assay.warehouses import warehouse_for

ADAPTERS = ["duckdb", "postgres", "redshift", "snowflake", "bigquery", "spark", "databricks", "trino"]


@pytest.fixture(scope="module", params=ADAPTERS)
def engine(request):
    return warehouse_for(request.param).local_engine(Limits(), ("memory", "main"), {})


def problems(engine, sql):
    dialect = engine.dialect
    known = Schema((KnownColumn(dialect.fold("a"), dialect.type_of(Kind.INTEGER)),), is_open=False)
    schemas = {TableName(None, None, "known"): known, TableName(None, None, "undeclared"): Schema()}
    return bind(sql, schemas, engine).problems


def unknown_columns(engine, sql):
    errors = [each for each in problems(engine, sql) if isinstance(each, SqlError)]
    return {each.name.lower() for each in errors if each.code is Code.UNKNOWN_COLUMN}


def test_a_typo_is_an_error_beside_an_unknown_function(engine):
    sql = "select my_udf(a), typo from known"
    assert unknown_columns(engine, sql) == {"typo"}
    assert isinstance(problems(engine, sql)[0], SqlError)


def test_every_unknown_column_is_found(engine):
    assert unknown_columns(engine, "select one, a from known where two > 0") == {"one", "two"}


def test_an_undeclared_table_may_have_any_column(engine):
    assert unknown_columns(engine, "select my_udf(a), anything from undeclared") == set()


def test_a_column_of_an_undeclared_table_may_share_its_name_with_an_alias(engine):
    assert unknown_columns(engine, "select 1 as n from undeclared where n > 0") == set()


@pytest.mark.parametrize(
    ("engine", "sql"),
    [
        ("snowflake", "select level from known start with a = 1 connect by prior a = a"),
        ("redshift", "select convert(varchar, a) from known"),
        ("duckdb", "select my_udf(a), current_schema, [x for x in [1]] from known"),
    ],
    indirect=["engine"],
)
def test_a_word_of_the_syntax_is_not_taken_for_a_typo(engine, sql):
    assert unknown_columns(engine, sql) == set()


BUILT_IN = [
    ("postgres", "ctid"),
    ("postgres", "known.xmin"),
    ("postgres", "tableoid"),
    ("postgres", "user"),
    ("postgres", "current_schema"),
    ("redshift", '"$path"'),
    ("redshift", "current_user_id"),
    ("duckdb", "rowid"),
    ("duckdb", "known.rowid"),
    ("snowflake", "metadata$filename"),
    ("snowflake", "known.metadata$action"),
    ("spark", "_metadata.file_path"),
    ("databricks", "known._metadata.file_path"),
    ("trino", '"$path"'),
    ("trino", "current_schema"),
]


@pytest.mark.parametrize(("engine", "name"), BUILT_IN, indirect=["engine"])
def test_a_name_that_the_warehouse_supplies_is_no_unknown_column(engine, name):
    (problem,) = problems(engine, f"select {name} as x from known")
    assert isinstance(problem, UnsupportedSql)
    assert unknown_columns(engine, f"select {name} as x, typo from known") == {"typo"}


@pytest.mark.parametrize("word", ["current_user", "current_schema", "current_role", "current_catalog"])
@pytest.mark.parametrize("engine", ["postgres", "trino", "duckdb"], indirect=True)
def test_a_bare_keyword_is_no_error(engine, word):
    assert not any(isinstance(each, SqlError) for each in problems(engine, f"select {word} as x from known"))


@pytest.mark.parametrize(
    ("engine", "name"),
    [("postgres", "xmin"), ("redshift", "current_user_id"), ("trino", '"$path"')],
    indirect=["engine"],
)
def test_such_a_name_is_not_taken_for_a_null_column_of_an_undeclared_table(engine, name):
    (problem,) = problems(engine, f"select {name} as x from undeclared")
    assert isinstance(problem, UnsupportedSql)


@pytest.mark.parametrize("cast", ["cast(null as varchr)", "cast(a as varchr(5))"])
def test_a_mistyped_type_never_binds(engine, cast):
    assert problems(engine, f"select {cast} as x from known")


@pytest.mark.parametrize(
    ("name", "choices", "meant"),
    [("id", ["kind", "event_id"], "event_id"), ("amount", ["amount_in_cents", "amounts"], "amounts")],
)
def test_a_column_that_gained_a_word_is_suggested_unless_a_typo_is_likelier(name, choices, meant):
    assert suggestion(name, choices) == f" Did you mean '{meant}'?"
