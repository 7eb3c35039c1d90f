"""Tell what a file or directory holds. The content decides, never the name."""

import re
from pathlib import Path
from typing import Literal

from msgspec import Raw

from wfxform.engines.nextflow.dag import is_dag
from wfxform.engines.nextflow.trace_table import find_header
from wfxform.engines.pegasus.kickstart import is_kickstart
from wfxform.engines.pegasus.submit_directory import find_dag
from wfxform.engines.slurm.job_script import is_job_script
from wfxform.engines.slurm.sacct import is_sacct
from wfxform.engines.slurm.slurm_conf import is_slurm_conf
from wfxform.formats.job_traces import is_job_trace
from wfxform.formats.json_values import decode_json
from wfxform.formats.source import Source, load_source
from wfxform.formats.swf import is_swf
from wfxform.formats.trace import TRACE_FILE
from wfxform.formats.xml_nodes import stream_xml
from wfxform.formats.yaml_nodes import compose_yaml
from wfxform.formats.yaml_tree import MappingNode, ScalarNode
from wfxform.model.errors import BadInput

Kind = Literal[
    "dax",
    "wfformat",
    "pegasus",
    "nextflow",
    "kickstart",
    "pegasus-submit",
    "run",
    "nextflow-dag",
    "replica-catalog",
    "transformation-catalog",
    "site-catalog",
    "profile",
    "batch-log",
    "slurm-conf",
    "job-script",
    "cluster-trace",
    "cluster-file",
    "node-benchmark",
    "label-file",
    "learned-history",
    "weights-file",
]

_BY_KEY: dict[str, Kind] = {
    "spans": "run",
    "workflow": "wfformat",
    "schemaVersion": "wfformat",
    "jobs": "pegasus",
    "replicas": "replica-catalog",
    "transformations": "transformation-catalog",
    "sites": "site-catalog",
    "read_order": "profile",
    "groups": "label-file",
    "nodes": "node-benchmark",
    "machines": "cluster-file",
    "observations": "learned-history",
    "arrays": "weights-file",
}
_DAGMAN = re.compile(
    r"^[ \t]*((JOB|SPLICE|SUBDAG[ \t]+EXTERNAL)[ \t]+[^\s:]+[ \t]+\S"
    r"|NODE[ \t]+\S+[ \t]+(\{|@=|\S+\.sub\b)|SUBMIT-DESCRIPTION\s|INCLUDE[ \t]+\S+\.dag\b)",
    re.I | re.M,
)
_YAML = re.compile(
    r"""^(?:--- )?(?:[ \t]*\{(?:.*?[{,])?)?[ \t]*"""
    r"""["']?(pegasus|jobs|x-pegasus|version|machines)["']? *:[\s"\[{]""",
    re.M,
)
_SACCT_DUMP = re.compile(
    r'\W*(meta"?:[^\[]*\bslurm"?:|jobs"?:[^\]]*\bcomment\W+administrator"?:)', re.I
)
_YAML_JOBS = re.compile(rb"^jobs:", re.M)
_FLOW_JOBS = re.compile(rb"[{,]\s*jobs: *\[")
_JSON_LINES = re.compile(r"\{.*\}[ \t\r]*\n\s*\{")


def identify(path: Path) -> tuple[Kind, Source]:
    source = load_source(_main_file(path))
    return _kind(source), source


def _main_file(path: Path) -> Path:
    if not path.is_dir():
        return _beside_log(path)
    for name in (TRACE_FILE, f"{TRACE_FILE}.gz"):
        if (path / name).is_file():
            return path / name
    if dag := find_dag(path):
        return dag
    raise BadInput(
        f"is neither a run directory (no {TRACE_FILE}) nor a Pegasus submit directory (no .dag). "
        "Give a file in it.",
        path,
    )


def _beside_log(path: Path) -> Path:
    stands_for_directory = path.name in ("jobstate.log", "braindump.yml", "braindump.txt")
    return (stands_for_directory and path.is_file() and find_dag(path.parent)) or path


def _kind(source: Source) -> Kind:
    head = source.head.lstrip()
    if not head:
        raise BadInput("is empty.", source.path)
    if _JSON_LINES.match(head):
        raise _unknown(source, "it holds one JSON object a line")
    if _SACCT_DUMP.match(head[:2000]):
        raise BadInput("is sacct's --json or --yaml. Run it with --parsable2.", source.path)
    if head.startswith("{") or '"schemaVersion":' in head[:1000]:
        return _kind_in_braces(source)
    if is_kickstart(head):
        return "kickstart"
    if head.startswith("<"):
        if re.search(r"<(html|pre)\b", head, re.IGNORECASE) and "<adag" not in head:
            if is_dag(head):
                return "nextflow-dag"
            raise _unknown(source, "it is an HTML page without a DAG")
        if (root := next(stream_xml(source.data, source.path)).tag) != "adag":
            raise _unknown(source, f"it is XML whose root is <{root[:40]}>, not <adag>")
        return "dax"
    if _YAML_JOBS.search(source.data):  # Spares a large workflow a second parse.
        return "pegasus"
    if is_sacct(head):
        return "batch-log"
    if find_header(head):
        return "nextflow"
    if _YAML.search(head):
        return _by_keys(source, _yaml_keys(source), "YAML")
    if is_dag(head):
        return "nextflow-dag"
    if _DAGMAN.search(head) and not is_swf(head):
        return "pegasus-submit"
    if is_job_script(head):
        return "job-script"
    if is_slurm_conf(head):
        return "slurm-conf"
    if is_swf(head):
        return "batch-log"
    if is_job_trace(head):
        return "cluster-trace"
    if "\0" not in head and re.search("[\t,;]", head.partition("\n")[0]):
        raise _unknown(source, "no header names a process and its realtime or duration")
    raise _unknown(source, "DAX, WfFormat, Pegasus and Nextflow files are read")


def _kind_in_braces(source: Source) -> Kind:
    """YAML's flow style begins as JSON does."""
    try:
        keys = set(decode_json(source, dict[str, Raw]))
    except BadInput as not_json:
        if not _YAML.search(source.head):
            raise
        if _FLOW_JOBS.search(source.data):
            return "pegasus"
        try:
            return _by_keys(source, _yaml_keys(source), "YAML")
        except BadInput as not_yaml:
            raise (not_json if re.match(r'\s*\{\s*"', source.head) else not_yaml) from None
    return _by_keys(source, keys, "JSON")


def _yaml_keys(source: Source) -> set[str]:
    root = compose_yaml(source.path, source.data)
    keys = root.keys if isinstance(root, MappingNode) else ()
    return {key.value for key in keys if isinstance(key, ScalarNode)}


def _by_keys(source: Source, keys: set[str], syntax: str) -> Kind:
    for key, kind in _BY_KEY.items():
        if key in keys and (syntax == "JSON" or kind not in ("run", "wfformat")):
            return kind
    raise _unknown(source, f'it is {syntax} without "{"workflow" if syntax == "JSON" else "jobs"}"')


def _unknown(source: Source, why: str) -> BadInput:
    return BadInput(f"is not a workflow or a trace: {why}.", source.path)
