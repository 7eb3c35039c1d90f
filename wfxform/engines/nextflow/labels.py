"""Labels as a Nextflow config, one selector a process.

A selector's `clusterOptions` replaces the site's value, so each has to repeat it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from wfxform.engines.placement import Placement
from wfxform.formats.source import Source, load_source
from wfxform.model.errors import BadInput

_HEADER = "// Written by wfxform label."
_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//.*|/\*(?s:.*?)\*/")
_TOKEN = re.compile(rf"{_STRING}|[{{}}]|\bclusterOptions\s*=(?!=)\s*")
_LITERAL = re.compile(r"""(?:'([^'\\\n]*)'|"([^"\\$\n]*)")[ \t]*(?=[;}]|\n(?!\s*[+.?])|\Z)""")
_REMEDY = "Give the options that every job needs as --site-options."


def render_config(placement: Placement, site_options: str = "") -> str:
    lines = [f"{_HEADER} Pass it to `nextflow run` with -c, after any other.", "process {"]
    for name in placement.steering.labels.tasks:
        if directive := _directive(placement, name, site_options):
            # A selector is a regular expression, which a leading ! negates.
            selector = _groovy(re.sub(r"([^\w:])", r"\\\1", name))
            lines += [f"    withName: {selector} {{", f"        {directive}", "    }"]
    return "\n".join([*lines, "}", ""])


def site_options(configs: Sequence[Path], notes: list[str]) -> str:
    usual = (Path.home() / ".nextflow/config", Path("nextflow.config"))
    configs = configs or [path for path in usual if path.is_file()]
    stated = [(stated_options(load_source(path)), path) for path in configs]
    for options, path in reversed(stated):
        if options is not None:
            notes.append(f"The Nextflow configs keep the clusterOptions of {path}: {options}")
            return options
    notes.append(
        "The Nextflow configs replace clusterOptions and pod. If your site sets clusterOptions, "
        "give --site-config or --site-options."
    )
    return ""


def stated_options(config: Source) -> str | None:
    """The `clusterOptions` of a site's config, if that is one plain string."""
    if config.head.startswith(_HEADER):
        raise BadInput("was written by `wfxform label`. Give the site's own config.", config.path)
    text = _STRING_OR_COMMENT.sub(lambda m: m[1] or "\n" * m[0].count("\n"), config.text())
    found: str | None = None
    for scope, assignment in _assignments(text):
        if "params" in scope:
            continue
        line = text.count("\n", 0, assignment.start()) + 1
        if scope != ["process"]:
            problem = "clusterOptions is set here for only some processes, profiles or cases."
            raise BadInput(f"{problem} {_REMEDY}", config.path, line)
        if not (literal := _LITERAL.match(text, assignment.end())):
            raise BadInput(f"clusterOptions is computed here. {_REMEDY}", config.path, line)
        value = literal[1] or literal[2] or ""
        if found not in (None, value):
            raise BadInput(f"clusterOptions has a second value here. {_REMEDY}", config.path, line)
        found = value
    return found


def _assignments(text: str) -> Iterator[tuple[list[str], re.Match[str]]]:
    """Each with the heads of the blocks around it, and the dotted names before it."""
    blocks: list[str] = []
    since = 0
    for token in _TOKEN.finditer(text):
        if token[0][0] in "'\"":
            continue
        before, since = text[since : token.start()], token.end()
        if token[0] == "{":
            blocks.append(_last_statement(before.rstrip()))
        elif token[0] == "}":
            del blocks[-1:]
        else:
            yield re.findall(r"[^.]+", ".".join([*blocks, _last_statement(before)])), token


def _last_statement(text: str) -> str:
    return re.split("[\n;]", text)[-1].strip()


def _directive(placement: Placement, name: str, site: str) -> str | None:
    if not placement.steering.labels.preference(name):
        return None
    if settings := placement.pod_settings(name):
        return f"pod = {_groovy([settings])}"
    options = placement.job_options(name, site)
    if limit := placement.size_limit(name):
        # A retry often asks for more, so this is decided for each attempt.
        fits = f"task.cpus <= {limit.cores} && (task.memory?.toMega() ?: 0) <= {limit.memory_mib}"
        return f"clusterOptions = {{ {fits} ? {_groovy(options)} : {_groovy(site)} }}"
    return f"clusterOptions = {_groovy(options)}" if options.strip() != site.strip() else None


def _groovy(value: object) -> str:
    if isinstance(value, Mapping):
        return f"[{', '.join(f'{key}: {_groovy(item)}' for key, item in value.items())}]"
    if isinstance(value, list):
        return f"[{', '.join(map(_groovy, value))}]"
    if isinstance(value, str):
        escapes = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"}
        return "'" + value.translate(str.maketrans(escapes)) + "'"
    return str(value)
