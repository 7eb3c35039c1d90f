"""Find in the source every reason for not starting a task early, or for discarding its early run.

A reason is a string of three words or more, with `…` for each value that is put into it. In the
wrapper nearly every such string is a reason, so all count but the few listed here. Elsewhere, a
string counts if it lies within a call, function or variable that is known to hold reasons.
"""

import ast
import re
from collections.abc import Iterator

from tests.support import ROOT

_WORDS = re.compile(r"[A-Za-z'`]+ (?:\S+ )*?[A-Za-z'`]+ \S*[a-z]")
_HOLDS_REASONS = re.compile(
    r"Kept|Breach|EarlyRun|Discard|Unavailable|ReducerAdvice"
    r"|\w*obstacle|_refusal|_not_a_script|_why_not|_step_aside"
)
_MODULES_OF_REASONS = {"coordinator.py", "no_gain_reasons.py"}

_NOT_PROSE = {"compile", "split", "_plain", "namedtuple", "UsageError", "print"}
"""The wrapper's calls whose strings are patterns, lists of names, or errors of usage."""
_NOT_REASONS = {
    "the fastest gate",
    "the gate for growing inputs",
    "number of cores",
    "wfxform-wrap: … steps aside: …",
    "wfxform-wrap: …; trying the ptrace gate\n",
    "wfxform-wrap: cannot run …: …\n",
    "choice of GPUs",
    "image or container option",
    '… image inspect --format "{{.Id}}" "$0"',
    "set of inputs",
    "set of outputs",
    "umask, group or file size limit",
    "no … gate: …",
    "the tool would …",
    "not a script",
}


def _text(node: ast.AST) -> str | None:
    if isinstance(node, ast.JoinedStr):
        return "".join(_text(part) or "…" for part in node.values)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return re.sub(r"\{\}", "…", node.value)
    return None


def _name(node: ast.AST) -> str:
    """Of the function that is defined or called, or of what is assigned to."""
    match node:
        case ast.FunctionDef(name=name) | ast.keyword(arg=str(name)):
            return name
        case ast.Call(func=target) | ast.Assign(targets=[target]):
            return ast.unparse(target).rpartition(".")[2]
    return ""


def _strings(node: ast.AST, within: frozenset[str]) -> Iterator[tuple[str, frozenset[str]]]:
    """Each with the names of all that enclose it. Docstrings are left out."""
    if isinstance(node, ast.Expr) and _text(node.value) is not None:
        return
    if (text := _text(node)) is not None:
        yield text, within
    children = node.values if isinstance(node, ast.JoinedStr) else ast.iter_child_nodes(node)
    for child in children:
        if not (isinstance(node, ast.JoinedStr) and isinstance(child, ast.Constant)):
            yield from _strings(child, within | {_name(node)})


def _strings_below(folder: str) -> Iterator[tuple[str, str, frozenset[str]]]:
    for path in sorted((ROOT / folder).rglob("*.py")):
        for text, within in _strings(ast.parse(path.read_text()), frozenset()):
            yield path.name, text, within


def _of_the_plugin() -> set[str]:
    sources = "".join(path.read_text() for path in (ROOT / "wfxform").rglob("*.groovy"))
    found = re.findall(
        r"""(?:new Unforeseeable\(|String said = .*: )(["'])(.*?)\1\)?$""", sources, re.M
    )
    return {re.sub(r"\$\{.*?\}", "…", text) for _, text in found}


def all_strings() -> set[str]:
    folders = ("wrapper", "wfxform")
    return {text for folder in folders for _, text, _ in _strings_below(folder)} | _of_the_plugin()


def reasons() -> set[str]:
    found = {
        text
        for _, text, within in _strings_below("wrapper")
        if not within & _NOT_PROSE and "\n" not in text.rstrip("\n")
    }
    found |= {
        text
        for module, text, within in _strings_below("wfxform")
        if module in _MODULES_OF_REASONS or any(map(_HOLDS_REASONS.fullmatch, within))
    }
    return {text for text in (found | _of_the_plugin()) - _NOT_REASONS if _WORDS.search(text)}
