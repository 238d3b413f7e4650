"""Runs a program on a real terminal."""

import os
import pty
import re
import select
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

# In a session of its own, with the terminal as the controlling one, so that Ctrl-C is a signal.
_LOG_IN = """
import fcntl, os, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
os.execvp(sys.argv[1], sys.argv[1:])
"""
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]|\r")
_PATIENCE_SECONDS = 180
_REACTION_SECONDS = 0.5


class Terminal:
    def __init__(self, process, keyboard):
        self._process, self._keyboard = process, keyboard
        self._shown, self._read_up_to = b"", 0

    @property
    def raw(self):
        return self._shown.decode(errors="replace")

    def type(self, keys):
        # As slowly as a person: Python sleeps through a Ctrl-C that comes between its prompt and its read.
        time.sleep(_REACTION_SECONDS)
        os.write(self._keyboard, keys.encode())

    def read_until(self, text):
        """What has appeared since the last call, without colour."""
        while text not in (new := _ESCAPE.sub("", self.raw)[self._read_up_to :]):
            assert self._read_more(), f"It ended without {text!r}:\n{new}"
        end = new.index(text) + len(text)
        self._read_up_to += end
        return new[:end]

    def exit_status(self):
        while self._read_more():
            pass
        return self._process.wait()

    def _read_more(self):
        assert select.select([self._keyboard], [], [], _PATIENCE_SECONDS)[0], f"It is silent:\n{self.raw}"
        more = b""
        with suppress(OSError):  # how Linux says that the program has gone
            more = os.read(self._keyboard, 65536)
        self._shown += more
        return bool(more)


@contextmanager
def on_terminal(folder, *command, **variables):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120", "NO_COLOR": ""} | variables
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    words = [sys.executable, "-c", _LOG_IN, *map(str, command)]
    with subprocess.Popen(words, cwd=folder, env=env, start_new_session=True, **streams) as process:
        os.close(theirs)
        try:
            yield Terminal(process, ours)
        finally:
            process.kill()
            os.close(ours)
