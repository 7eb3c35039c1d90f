"""A pipeline's syntax trees, from the parser inside the user's own Nextflow."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from wfxform.engines.nextflow.command_line import find_nextflow
from wfxform.model.errors import BadInput

_LIMIT_S = 600
# A config may call Groovy under either of Nextflow's parsers, and needs no run.
_CONFIG = """\
includeConfig([System.getenv('WFXFORM_PARSER')].collect { path ->
    groovy.util.Eval.me(new File(path).text)
    return '/dev/null'
}.first())
"""


class SyntaxNode(msgspec.Struct, frozen=True, array_like=True):
    """`syntax.groovy` lists the kinds. A call's children are its target and its arguments."""

    kind: str
    line: int
    text: str
    label: str
    children: tuple["SyntaxNode", ...]

    @property
    def arguments(self) -> tuple["SyntaxNode", ...]:
        """Without the named ones."""
        return tuple(node for node in self.children[1].children if node.kind != "map")

    @property
    def options(self) -> dict[str, "SyntaxNode"]:
        maps = (node for node in self.children[1].children if node.kind == "map")
        return {entry.text: entry.children[0] for node in maps for entry in node.children}

    def calls(self, *names: str) -> bool:
        return self.kind == "call" and self.text in names

    def walk(self) -> Iterator["SyntaxNode"]:
        todo = [self]
        while todo:
            yield (node := todo.pop())
            todo += reversed(node.children)


class PipelineSyntax(msgspec.Struct, frozen=True):
    trees: dict[str, SyntaxNode]
    errors: dict[str, tuple[int, str]]
    """The line and the parser's message, for each file that has no tree."""


def parse_pipeline(main: Path) -> PipelineSyntax:
    """`main`, which is absolute, and every file that it includes."""
    command = [find_nextflow(), "-C", "parse.config", "config"]
    parser = str(Path(__file__).with_suffix(".groovy"))
    variables = {"WFXFORM_MAIN": str(main), "WFXFORM_PARSER": parser, "NXF_OFFLINE": "true"}
    with TemporaryDirectory(prefix="wfxform-parse-") as scratch:
        own = {"NXF_LOG_FILE": f"{scratch}/log"}
        Path(scratch, "parse.config").write_text(_CONFIG)
        Path(scratch, "main.nf").touch()
        try:
            done = subprocess.run(
                command,
                cwd=scratch,
                env=os.environ | variables | own,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_LIMIT_S,
            )
        except subprocess.TimeoutExpired:
            raise BadInput(f"Nextflow did not parse this within {_LIMIT_S} s.", main) from None
        result = Path(scratch, "syntax.json")
        if not result.is_file():
            said = " ".join(done.stdout.decode(errors="replace").split())[:300]
            raise BadInput(f"Nextflow could not parse this: {said}", main)
        return msgspec.json.decode(result.read_bytes(), type=PipelineSyntax)
