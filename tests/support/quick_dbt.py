"""Real dbt, without the two seconds that it takes to start: for tests that parse hundreds of projects."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

from support.remote import Remote

from assay.dbt import parse
from assay.dbt.program import Program


def parse_in_one_process(patch, folder, cache):
    """`cache` keeps each parse between runs, under assay's own key. Gives the worker to close."""
    worker = Remote(Path(sys.executable), "dbt_worker.py", folder)
    start, slow_parse = Program.start, parse._parse

    def start_in_worker(program, arguments, folder, env):
        if arguments[0] != "parse":
            return start(program, arguments, folder, env)
        output = worker.call("parse", arguments, str(folder), dict(env))
        return nullcontext(SimpleNamespace(returncode=output is not None, communicate=lambda: [output or ""]))

    def remembered(snapshot, program, target, variables, env):
        key = snapshot.key(program.fingerprint, target.scratch_profiles(), variables, snapshot.named_env(env))
        if not (file := cache / key).exists():
            draft = cache / f"{key}.{os.getpid()}"
            draft.write_bytes(slow_parse(snapshot, program, target, variables, env))
            draft.replace(file)
        return file.read_bytes()

    patch.setattr(Program, "start", start_in_worker)
    patch.setattr(parse, "_parse", remembered)
    return worker
