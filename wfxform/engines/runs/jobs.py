"""Settle every task's words and files, and refuse what could not run, before anything does."""

import os
from collections.abc import Mapping
from hashlib import blake2b
from typing import NoReturn

from msgspec import Struct
from msgspec.structs import replace

from wfxform.engines.runs.arguments import UnsetVariable, Variables, resplit
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.files import Stamp
from wfxform.engines.runs.named_files import NamedFiles
from wfxform.engines.runs.options import RunOptions
from wfxform.engines.runs.sources import InputSource, Sources, Unrunnable, check_name
from wfxform.formats.file_scope import note_inputs
from wfxform.model.errors import BadInput
from wfxform.model.workflow import FileUse, Task, TaskId, Workflow

# The rest of the inherited environment differs from login to login, and would defeat resuming.
_TELLING_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH", "LANG", "LC_", "TZ")
_LONGEST_WORD_BYTES = 32 * os.sysconf("SC_PAGE_SIZE") - 1
_LONGEST_COMMAND_BYTES = os.sysconf("SC_ARG_MAX")


class PreparedJob(Struct, frozen=True, gc=False):
    task: Task
    """With variables expanded, and its streams' files among its inputs and outputs."""
    program: str = ""
    argv: tuple[str, ...] = ()
    """The tool's own command, also for a start and a finish."""
    wrapper_words: tuple[str, ...] = ()
    """For a virtual task: the wrapper's verb and options."""
    recipe: str = ""
    named: dict[str, Stamp] = {}
    """The undeclared files that its command names."""
    prefix: tuple[str, ...] = ()
    """For a finish, which may run the tool plainly: words before the wrapper's command."""


class PreparedJobs(Struct, frozen=True):
    workflow: Workflow
    by_id: Mapping[TaskId, PreparedJob]
    sources: Mapping[str, InputSource]
    """What to copy into the working directory, by its name there."""
    environment: Mapping[str, str]
    named_files: NamedFiles


def prepare(
    workflow: Workflow, directory: RunDirectory, options: RunOptions, inherited: Mapping[str, str]
) -> PreparedJobs:
    environment = {**inherited, "PWD": str(directory.work)}
    preparer = _Preparer(workflow, directory, options, inherited)
    # Added jobs repeat their reducer's faults, and users know only the reducer.
    tasks = sorted(
        (workflow.tasks[task_id] for task_id in workflow.order), key=lambda t: t.is_added
    )
    by_id = {task.id: preparer.job(task) for task in tasks}
    note_inputs(*(source.path for source in preparer.sources.found.values()))
    if options.input_dir:
        note_inputs(options.input_dir)
    named = NamedFiles(directory, preparer.sources.found, environment, workflow.source)
    for task_id, words in preparer.commands.items():
        by_id[task_id] = replace(by_id[task_id], named=named.of(by_id[task_id].task, words))
    return PreparedJobs(workflow, by_id, preparer.sources.found, environment, named)


class _Preparer:
    def __init__(
        self,
        workflow: Workflow,
        directory: RunDirectory,
        options: RunOptions,
        inherited: Mapping[str, str],
    ) -> None:
        self._workflow = workflow
        self._options = options
        self._variables = Variables(inherited)
        self._search_path = inherited.get("PATH", os.defpath)
        self._telling = sorted(
            item for item in inherited.items() if item[0].startswith(_TELLING_VARIABLES)
        )
        self._written: set[str] = set()
        self.commands: dict[TaskId, tuple[str, ...]] = {}
        """Of the workflow's own tasks, without a prefix."""
        self.sources = Sources(workflow.replicas, options.input_dir, directory, self._variables)

    def job(self, task: Task) -> PreparedJob:
        try:
            return self._job(self._expanded(task))
        except Unrunnable as error:
            self._refuse(task, str(error))
        except UnsetVariable as error:
            self._refuse(task, f"has a path with ${{{error}}}, which is not set. Export it.")

    def _refuse(self, task: Task, problem: str) -> NoReturn:
        raise BadInput(f"job {task.id} {problem}", self._workflow.source, task.line) from None

    def _job(self, task: Task) -> PreparedJob:
        if task.is_subworkflow:
            raise Unrunnable("is a sub-workflow, which only Pegasus can plan. Run it on its own.")
        if task.executable and task.executable.container:
            raise Unrunnable(
                f"runs in the container {task.executable.container!r}, and `wfxform run` "
                "starts none. Run it with Pegasus, or take the container out of the catalog."
            )
        stamps = [self.sources.input(use) for use in task.inputs if use.name not in self._written]
        if task.role == "plain":
            wrapper_words: tuple[str, ...] = ()
            argv = self._plain_command(task)
        else:
            wrapper_words, argv = self._wrapped_command(task)
        if task.is_added:
            return PreparedJob(task, argv=argv, wrapper_words=wrapper_words)
        if task.executable:
            # A finish's own executable is the wrapper, which comes from this installation.
            needed = (task.executable,) if task.role == "plain" else task.executable.requires
            stamps += self.sources.executables(needed)
        _check_words(argv, task.environment)
        self.commands[task.id] = argv
        search_path = dict(task.environment).get("PATH", self._search_path)
        program, program_stamp = self.sources.program(argv[0], search_path, self._written)
        prefix = tuple(self._options.prefix(task)) if self._options.prefix else ()
        if task.role == "plain" and prefix:
            argv, prefix = (*prefix, *argv), ()
            program, _ = self.sources.program(argv[0], search_path, self._written)
        self._written.update(use.name for use in task.outputs)
        ingredients = (
            (task.role, argv, program, program_stamp, task.environment, self._telling),
            (task.stdin, task.stdout, task.stderr, stamps),
            [use.name for use in task.inputs],
            [(use.name, use.optional) for use in task.outputs],
            sorted(self._workflow.parents[task.id]),
        )
        recipe = blake2b(ascii(ingredients).encode(), digest_size=16).hexdigest()
        return PreparedJob(task, program, argv, wrapper_words, recipe, prefix=prefix)

    def _plain_command(self, task: Task) -> tuple[str, ...]:
        program = task.executable.command if task.executable else task.name
        return (self._variables.in_path(program), *self._words(task.arguments))

    def _wrapped_command(self, task: Task) -> tuple[tuple[str, ...], tuple[str, ...]]:
        if task.reducer not in self._workflow.tasks:
            raise Unrunnable(
                f"serves the job {task.reducer!r}, which is not in the workflow. "
                "Transform the original workflow again."
            )
        if task.role == "release":
            return self._words(task.arguments), ()
        if "--" not in task.arguments[:-1]:
            raise Unrunnable('has no command after "--". Transform the original workflow again.')
        cut = task.arguments.index("--")
        program = self._variables.in_path(task.arguments[cut + 1])
        return self._words(task.arguments[:cut]), (program, *self._words(task.arguments[cut + 2 :]))

    def _words(self, items: tuple[str, ...]) -> tuple[str, ...]:
        words = tuple(map(self._variables.in_text, items))
        try:
            return tuple(resplit(words)) if self._options.split_arguments else words
        except ValueError as error:
            raise Unrunnable(
                f"has arguments that cannot be split: {str(error).lower()}. "
                "Mend them, or leave out --split-arguments."
            ) from error

    def _expanded(self, task: Task) -> Task:
        stdin, stdout, stderr = (
            name and self._variables.in_path(name)
            for name in (task.stdin, task.stdout, task.stderr)
        )
        return replace(
            task,
            inputs=self._uses(task.inputs, stdin),
            outputs=self._uses(task.outputs, stdout, stderr),
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            environment=tuple(
                (name, self._variables.in_text(value)) for name, value in task.environment
            ),
        )

    def _uses(self, uses: tuple[FileUse, ...], *streams: str | None) -> tuple[FileUse, ...]:
        by_name: dict[str, FileUse] = {}
        for use in (*uses, *(FileUse(name) for name in streams if name)):
            name = check_name(self._variables.in_path(use.name))
            by_name.setdefault(name, use if name == use.name else replace(use, name=name))
        return tuple(by_name.values())


def _check_words(argv: tuple[str, ...], environment: tuple[tuple[str, str], ...]) -> None:
    for name, _ in environment:
        if not name or "=" in name:
            raise Unrunnable(f"sets the environment variable {name!r}, which is no valid name.")
    try:
        words = [os.fsencode(word) for word in (*argv, *map("=".join, environment))]
    except UnicodeEncodeError as error:
        raise Unrunnable(f"has text that this locale cannot encode: {error.reason}.") from error
    if any(b"\0" in word for word in words):
        raise Unrunnable("has a NUL character in an argument or a variable. Remove it.")
    sizes = list(map(len, words))
    if max(sizes) > _LONGEST_WORD_BYTES or sum(sizes) + 9 * len(sizes) > _LONGEST_COMMAND_BYTES:
        raise Unrunnable("has a longer command than Linux accepts. Pass the words in a file.")
