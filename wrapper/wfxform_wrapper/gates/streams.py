"""The ptrace gate for a tool with growing inputs. It also answers the tool's reads."""

from __future__ import annotations

import signal
from collections.abc import Mapping, Sequence

from wfxform_wrapper.errors import Discard, Pending
from wfxform_wrapper.gates.ptrace import Gate
from wfxform_wrapper.sandbox import tool
from wfxform_wrapper.sandbox.rules import Rules
from wfxform_wrapper.sandbox.streams import read_hook, reads
from wfxform_wrapper.sandbox.view import View
from wfxform_wrapper.tracer.seccomp import is_exempt
from wfxform_wrapper.tracer.tracee import Tracee


def run(view: View, growing: Mapping[str, Sequence[str]], as_pipes: bool) -> tool.Ending:
    rules = _StreamRules(view, growing, as_pipes)
    gate = _StreamGate(rules)
    gate.progress.growing = growing
    ending = gate.run()
    while not ending.status:
        try:
            rules.streams.conclude()
            break
        except Pending as pending:
            view.arrivals.wait_out(pending)
    return ending


class _StreamRules(Rules):
    exemptions = {**Rules.exemptions, **reads.EXEMPTIONS, **read_hook.EXEMPTIONS}  # noqa: RUF012

    def __init__(self, view: View, growing: Mapping[str, Sequence[str]], as_pipes: bool) -> None:
        super().__init__(view)
        self.streams = reads.Streams(view, self.files.statuses, growing, as_pipes)
        self.files.streams = self.streams
        self._hook = read_hook.ReadHook()

    def on_exec(self, tracee: Tracee) -> None:
        super().on_exec(tracee)
        self._hook.on_exec(tracee)

    def on_signal(self, tracee: Tracee, number: int) -> bool:
        if number in (signal.SIGSEGV, signal.SIGBUS) and read_hook.has_faulted(tracee):
            raise Discard(reads.BAD_BUFFER)
        return super().on_signal(tracee, number)

    def on_call(self, tracee: Tracee, name: str | None) -> bool:
        if name == read_hook.LOADED:
            self._hook.on_loaded(tracee)
        try:
            if self.streams.on_call(tracee, name):
                return True
        except Pending as pending:
            self.held = tracee, pending
            return False
        usual = Rules.exemptions.get(name or "", ())
        return is_exempt(usual, tracee.arguments) or super().on_call(tracee, name)


class _StreamGate(Gate):
    rules: _StreamRules

    def stdin(self) -> str:
        name, streams = self.view.job.stdin, self.rules.streams
        return streams.stand_in(name) if name and streams.takes(name) else super().stdin()

    def step(self, limit_s: float | None) -> None:
        super().step(limit_s)
        self.rules.streams.read_ahead()
