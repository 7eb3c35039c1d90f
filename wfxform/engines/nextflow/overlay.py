"""The config file that gives a pipeline early start: `nextflow run ... -c early.config`.

A config can only replace a directive, and sites do set `beforeScript` and `shell`. So the
overlay sets a default for `spack`, which Nextflow evaluates for every task before it reads
the others, and from there puts its hook in front of whatever `beforeScript` a reducer has.
Neither is part of a task's hash. It declares no variable, which the strict parser of 25.04
refuses in a config.
"""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from wfxform_wrapper.engines.nextflow.forecast import UNSTUBBED
from wfxform_wrapper.options import Options

CONFIG = "early.config"
HEADER = "// wfxform overlay, version 1."
LOCAL_RUNS = 2

_TEMPLATE = """\
{header} Add it to a run with: -c {config}
// It starts reducers early, and changes no channel, script or task hash.

process.spack = {{
    [[
        // Each reducer, and whether its files come in a 'fixed' order or in order of 'completion'.
        reducers: [
{reducers}
        ],
        // The most early runs at once beside the local executor, which does not count them.
        localRuns: {local_runs},
        // An early run gives up after waiting this many seconds for one input.
        timeout: {timeout_s},
        overlay: {overlay},
        wrapper: [{wrapper}],
        wrapperInShell: {wrapper_in_shell},
        session: nextflow.Global.session,
    ]].each {{ own ->
        if (own.session.config.spack?.enabled) {{
            throw new IllegalStateException('The wfxform overlay cannot be used with Spack.')
        }}
        // The first task starts the coordinator, which answers with the hook.
        own.put('hook', System.getProperties().computeIfAbsent('wfxform.hook') {{ _key ->
            try {{
                return [
                    own.wrapper, 'nextflow', 'begin', own.overlay, own.session.workDir.toFile(),
                    own.wrapperInShell, own.localRuns, own.session.stubRun, own.reducers.entrySet(),
                    '--timeout=' + own.timeout,
                ].flatten().collect {{ word -> word.toString() }}.execute().text
            }} catch (Exception _error) {{
                return ''
            }}
        }})
        if (own.hook && own.reducers.containsKey(task.process) && !task.containsKey('ownScript')) {{
            task.put('ownScript', task.getRawValue('beforeScript'))
            task.put('beforeScript', {{ ->
                if (!own.session.stubRun) {{
                    return own.hook + (task.get('ownScript') ?: '')
                }}
                // A stub run tells the next real one what the script will be.
                try {{
                    own.put('reducer', own.session.dag.vertices.find {{ vertex ->
                        vertex.process?.name == task.process
                    }}.process)
                    own.put('inputs', task.getBinding().clone())
                    own.put('code', own.reducer.taskBody.closure.rehydrate(
                        own.inputs, own.inputs, own.reducer.ownerScript
                    ))
                    task.workDir.resolve('{unstubbed}').setText(
                        own.reducer.normalizeScript(own.code.call().toString(), task.getShell())
                    )
                }} catch (Exception _error) {{
                    return task.get('ownScript')
                }}
                return task.get('ownScript')
            }})
        }}
    }}
    return null
}}
"""


def overlay_text(
    directory: Path,
    by_completion: Mapping[str, bool],
    wrapper: Sequence[str],
    timeout_s: int | None = None,
    labels: Path | None = None,
) -> str:
    """`labels` is a config that `wfxform label` wrote."""
    included = f"\nincludeConfig {_quoted(str(labels))}\n" if labels else ""
    if not by_completion:
        return f"{HEADER} No reducer of this pipeline is split.\n{included}"
    reducers = (
        f"            {_quoted(name)}: '{'completion' if is_so else 'fixed'}',"
        for name, is_so in by_completion.items()
    )
    text = _TEMPLATE.format(
        header=HEADER,
        config=CONFIG,
        reducers="\n".join(reducers),
        local_runs=LOCAL_RUNS,
        overlay=_quoted(str(directory)),
        wrapper=", ".join(map(_quoted, wrapper)),
        wrapper_in_shell=_quoted(shlex.join(wrapper)),
        unstubbed=UNSTUBBED,
        timeout_s=timeout_s or int(Options("start").timeout_s),
    )
    return text + included


def _quoted(text: str) -> str:
    """Groovy fills in nothing between single quotes, but reads a backslash and `u` anywhere."""
    plain = (c if c >= " " and c not in "\\'" else f"\\{ord(c):03o}" for c in text)
    return f"'{''.join(plain)}'"
