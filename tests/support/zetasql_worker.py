"""Runs BigQuery SQL on Google's own analyzer and evaluator. It runs in the environment that has zetasql."""

import sys
from multiprocessing.connection import Connection

import wasmtime


class CachingConfig(wasmtime.Config):
    """Compiling the module takes half a minute, so keep the result."""

    def __init__(self):
        super().__init__()
        self.cache = True


def serve(connection):
    wasmtime.Config = CachingConfig
    from zetasql.api import CatalogBuilder, PreparedQuery
    from zetasql.types import AnalyzerOptions, LanguageOptions, ProductMode, ZetaSQLBuiltinFunctionOptions

    language = LanguageOptions.maximum_features()
    language.product_mode = ProductMode.PRODUCT_EXTERNAL
    language.reserved_keywords = ["QUALIFY"]  # as in BigQuery, where it needs no WHERE before it
    functions = ZetaSQLBuiltinFunctionOptions(language_options=language)
    catalog = CatalogBuilder("catalog").with_builtin_functions(functions).build()
    options = AnalyzerOptions(language_options=language, default_timezone="UTC")

    def run(sql):
        """The text in the first column of each row."""
        with (
            PreparedQuery.builder()
            .set_sql(sql)
            .set_analyzer_options(options)
            .set_catalog(catalog)
            .prepare() as query
        ):
            table = query.execute().content.table_data
            return [row.cell[0].string_value for row in table.row] if table else []

    while request := connection.recv():
        try:
            connection.send((True, run(*request)))
        except Exception as error:
            connection.send((False, str(error)))


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
