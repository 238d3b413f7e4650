"""Calls a worker script that runs under another Python."""

import os
import shutil
import subprocess
import sys
from multiprocessing import Pipe
from pathlib import Path

from support.quick_dbt import REAL_DBT

PATIENCE_SECONDS = 240  # an emulator's client retries an internal error for ever


class RemoteError(Exception):
    """dbt or the warehouse refused."""


class Remote:
    def __init__(self, python, script, folder):
        self._connection, theirs = Pipe()
        env = os.environ | {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}", "TZ": "UTC"}
        command, streams = [python, Path(__file__).with_name(script), str(theirs.fileno())], {}
        is_served = shutil.which("dbt") not in (None, str(REAL_DBT))  # a benchmark starts no dbt_server.py
        if is_served and (python, script) == (Path(sys.executable), "dbt_worker.py"):  # it has that loaded
            command, streams = [shutil.which("dbt"), "--worker"], {"stdin": theirs.fileno()}
        with (folder / f"{script}.log").open("w") as log:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env=env,
                pass_fds=[theirs.fileno()],
                stdout=log,
                stderr=log,
                **streams,
            )
        theirs.close()

    def call(self, *request):
        self._connection.send(request)
        if not self._connection.poll(PATIENCE_SECONDS):
            self.close()
            raise TimeoutError(f"No answer to {request}")
        succeeded, answer = self._connection.recv()
        if not succeeded:
            raise RemoteError(answer)
        return answer

    def close(self):
        self._process.kill()
        self._process.wait()
