"""The guides' commands work, and print what the pages show."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual.pages import DOCS, blocks, commands_with_output
from tests.support import require


def without_figures(text):
    """Times and shares differ from run to run, and with them the widths of columns. On a
    busy machine there may be no gain."""
    text = re.sub(r"[+-]?\d(?:[\d,.]*\d)?(?: ?m?s\b)?", "0", text)
    return " ".join(re.sub(r"(no|0%) (sooner|later)", "0% sooner", text).split())


def is_shown_by(shown, printed):
    """`...` in a page stands for any text."""
    parts = [re.escape(without_figures(part)) for part in shown.split("...")]
    return bool(re.fullmatch(".*".join(parts), without_figures(printed)))


def follow(page, directory):
    """Do as the page says. Yields each command, what the page shows, and what was printed."""
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "COLUMNS": "100", "NXF_OFFLINE": "true"}
    for block in blocks(page):
        if block.file:
            (directory / block.file).write_text(block.text)
        for command, shown in commands_with_output(block) if block.language == "console" else ():
            done = subprocess.run(
                ["sh", "-c", command],
                cwd=directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=150,
            )
            assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
            yield command, shown, done.stdout


@pytest.mark.timeout(400)
@pytest.mark.parametrize(("name", "tools"), [("pegasus", []), ("nextflow", ["nextflow"])])
def test_a_guide_ends_in_the_same_outputs_and_prints_what_it_shows(name, tools, tmp_path):
    require(*tools)
    ran = []
    for command, shown, printed in follow(DOCS / "guide" / f"{name}.md", tmp_path):
        assert is_shown_by(shown, printed), f"$ {command}\n{printed}\nThe page shows:\n{shown}"
        ran.append(command)
    assert any(command.startswith("diff -r") for command in ran)
