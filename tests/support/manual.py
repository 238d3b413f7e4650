"""The code blocks of the README and the docs."""

import re
import shlex
import textwrap

import click
from support.commands import ROOT

from assay.cli.main import assay

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
_FILE_NAME = re.compile(r"(?:--|#) ([\w/]+\.(?:sql|yml|csv))\n")


def blocks(page, language=None):
    found = _BLOCK.findall(page.read_text("utf-8"))
    return [textwrap.dedent(text) for _, own, text in found if language in (None, own)]


def named_files(page):
    """The text of each block whose first line is a comment with a path."""
    return {named[1]: text[named.end() :] for text in blocks(page) if (named := _FILE_NAME.match(text))}


def shell_lines(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if shlex.split(line, comments=True)]


def commands_in(line):
    """The words of each command on a line of shell, less variables and redirections."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    commands = [[]]
    for word in lexer:
        if word in ("&&", "||", ";", "|"):
            commands.append([])
        elif word in (">", ">>", "<"):
            next(lexer)
        elif commands[-1] or not re.match(r"\w+=", word):
            commands[-1].append(word)
    return [words for words in commands if words]


def command_of(words):
    """The command of assay that the words start with, and the rest of them."""
    command = assay
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        _, command, words = command.resolve_command(click.Context(command), words)
    return command, words


def check_calls(line):
    """Has the real command line read each call of assay, and run none."""
    for program, *words in commands_in(line):
        if program == "assay" and not {"-h", "--help", "--version"} & set(words):
            command, rest = command_of(words)
            command.make_context(program, rest, click.Context(assay, **assay.context_settings))
