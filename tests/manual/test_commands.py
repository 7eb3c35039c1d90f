"""The pages name only commands and options that exist, and the reference lists them all."""

import re
import shlex

import click
import pytest

from scripts.manual_hooks import commands
from tests.manual.pages import PAGES, blocks
from tests.support import ROOT
from wfxform.cli.main import COMMANDS, main

SHOWN = [
    pytest.param(line, id=f"{page.relative_to(ROOT)}: {line[:40]}")
    for page in PAGES
    for block in blocks(page)
    for line in re.findall(r"(?m)^(?:\$ |scripts/)?wfxform (.*)", block.text)
]


@pytest.mark.parametrize("line", SHOWN)
def test_a_shown_command_has_only_options_that_exist(line):
    words, command = shlex.split(line, comments=True), main
    while isinstance(command, click.Group):
        command = command.get_command(click.Context(command), words.pop(0))
    assert command
    own = words[: words.index("--")] if "--" in words else words
    known = {name for parameter in command.params for name in parameter.opts}
    if not command.context_settings.get("ignore_unknown_options"):
        assert {word.partition("=")[0] for word in own if re.match(r"--?[a-z]", word)} <= known


def test_the_reference_has_every_command_with_its_options():
    sections = dict(re.findall(r"(?ms)^#+ wfxform ([^\n]*)\n(.*?)(?=^#|\Z)", commands()))
    assert {*COMMANDS, "simulate dag", "train stages"} <= sections.keys()
    assert "--site-option KEY=VALUE" in sections["run"]
    assert "--transfers none&#124;MB/s" in sections["simulate dag"]
