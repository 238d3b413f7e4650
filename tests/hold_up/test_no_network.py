"""Offline commands, and the dbt that they start, connect to nothing."""

import select
import socket

import pytest
from support.commands import commit_all
from support.projects import write_files

pytestmark = pytest.mark.slow

COMMANDS = (
    "test",
    "test --coverage",
    "mutate -s sizes",
    "dry-run",
    "diff HEAD",
    "show sizes",
    "lineage sizes",
    "lint",
    "generate test stg_sales",
    "generate yaml -s sizes",
    "generate staging raw",
    "report --rows 0 --output page.html",
    "init ../fresh --adapter postgres",
)
# Every Python that starts loads this. It refuses as well as notes, so that a fault reaches nothing either.
WATCHER = """
import os, sys

def note(text):
    with open(os.environ["WATCHER_LOG"], "a") as log:
        print(text, file=log)

def watch(event, details):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        note(f"network: {event} {details}")
        raise PermissionError(event)

sys.addaudithook(watch)
note(f"started: {sys.orig_argv[1:3]}")
"""


@pytest.fixture
def listener():
    """Stands for the warehouse and for a proxy, which libraries outside Python would go to."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


def is_called(listener):
    return bool(select.select([listener], [], [], 0)[0])


def watched(site, listener):
    folder, address = site.folder.parent, f"http://127.0.0.1:{listener.getsockname()[1]}"
    write_files(folder, {"watcher/sitecustomize.py": WATCHER})
    for name in ("DO_NOT_TRACK", "DBT_SEND_ANONYMOUS_USAGE_STATS", "NO_PROXY", "no_proxy"):
        site.env.pop(name, None)
    proxies = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
    site.env |= dict.fromkeys(proxies, address)
    site.env |= {"PYTHONPATH": str(folder / "watcher"), "WATCHER_LOG": str(folder / "log")}
    return folder / "log"


@pytest.mark.parametrize("adapter", ["duckdb", "postgres"])
def test_no_offline_command_connects(new_site, listener, adapter):
    site, port = new_site(adapter), listener.getsockname()[1]
    log = watched(site, listener)
    output = {
        "duckdb": f"path: w.duckdb, extensions: [httpfs], attach: [{{path: 'http://127.0.0.1:{port}/a.db'}}]",
        "postgres": f"host: 127.0.0.1, port: {port}, user: u, password: p, dbname: db, schema: s",
    }[adapter]
    files = {
        "profiles.yml": f"demo: {{target: dev, outputs: {{dev: {{type: {adapter}, {output}}}}}}}",
        "dbt_project.yml": "name: demo\nprofile: demo\nflags: {send_anonymous_usage_stats: true}",
        "models/sources.yml": """
            sources:
              - name: raw
                tables:
                  - name: sales
                  - {name: shops, columns: [{name: id, data_type: integer}]}
            """,
        "models/asks.sql": "{% do run_query('select 1') %} select 1 as id",
        "models/fetches.sql": f"select * from read_csv('http://127.0.0.1:{port}/rows.csv')",
    }
    write_files(site.folder, files)
    commit_all(site.folder)
    edited = {name: f"{files[name]} where 2 > 1" for name in ("models/asks.sql", "models/fetches.sql")}
    write_files(site.folder, edited)  # so that diff has models to run
    for command in COMMANDS:
        process = site.start(command)
        errors = process.communicate(timeout=300)[1]
        assert process.returncode in (0, 1) and "Traceback" not in errors, (command, errors)
    assert "'parse']" in log.read_text()
    assert "network" not in log.read_text()
    assert not is_called(listener)
