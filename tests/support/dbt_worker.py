"""Keeps one dbt alive for many calls. It runs in the environment that has the warehouse's adapter."""

import gc
import os
import sys
from datetime import datetime
from multiprocessing.connection import Connection
from pathlib import Path

from dbt.adapters.factory import FACTORY
from dbt.cli.main import dbtRunner
from dbt.clients.jinja import get_rendered
from dbt.context.providers import generate_runtime_macro_context
from dbt_caches import remember_work
from dbt_common.clients.jinja import _TESTING_BLOCKS_CACHE
from dbt_common.events.event_manager_client import add_callback_to_manager


class Worker:
    def __init__(self):
        self.messages = []
        self.ready_for = None

    def note(self, event):
        if event.info.level != "debug" or event.info.name == "PrintEvent":
            self.messages.append(event.info.msg)

    def invoke(self, folder, arguments):
        self.messages, self.ready_for = [], None
        os.chdir(folder)
        _TESTING_BLOCKS_CACHE.clear()  # a block that dbt remembers gives no warning
        outcome = dbtRunner(callbacks=[self.note]).invoke(
            [*arguments, "--profiles-dir", folder, "--log-level", "none"]
        )
        self.last = outcome.result
        results = {
            each.node.name: {"status": str(each.status), "message": each.message, "failures": each.failures}
            for each in getattr(outcome.result, "results", ())
            if hasattr(each, "node")
        }
        return outcome.success, "\n".join([*self.messages, str(outcome.exception or "")]), results

    def start_batches_at(self, now):
        import dbt.task.run

        dbt.task.run.get_invocation_started_at = lambda: datetime.fromisoformat(f"{now}+00:00")

    def evaluate(self, folder, template, fetch):
        """Renders as `run-operation` would, without its fifth of a second for each call."""
        if self.ready_for != folder:
            success, log, _ = self.invoke(folder, ["run-operation", "assay_tests_start"])
            assert success, log
            add_callback_to_manager(self.note)
            self.ready_for = folder
        (adapter,) = FACTORY.adapters.values()
        manifest, project = adapter.get_macro_resolver(), adapter.config.project_name
        macro = manifest.macros[f"macro.{project}.assay_tests_start"]
        self.messages = []
        adapter.cache.clear()
        with adapter.connection_named("tests"):
            adapter.clear_transaction()
            text = get_rendered(
                template, generate_runtime_macro_context(macro, adapter.config, manifest, project)
            )
            rows = None
            if fetch is not None:
                _, table = adapter.execute(text, fetch=fetch)
                rows = [dict(zip(table.column_names, row, strict=True)) for row in table.rows]
        return text, rows, "\n".join(dict.fromkeys(self.messages))


def serve(descriptor=0):
    connection, worker = Connection(descriptor), Worker()
    while request := connection.recv():
        method, *arguments = request
        try:
            connection.send((True, getattr(worker, method)(*arguments)))
        except Exception as error:
            connection.send((False, str(error) or repr(error)))


if __name__ == "__main__":
    remember_work(Path("templates").absolute())
    gc.freeze()
    gc.set_threshold(100_000)
    serve(int(sys.argv[1]))
