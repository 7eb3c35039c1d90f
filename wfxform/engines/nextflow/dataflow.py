"""Follow a pipeline's channels from its entry workflow, to find where files are collected.

    ALIGN.out.bam.map { ... }.groupTuple()  ->  MERGE        MERGE is a reducer of ALIGN

Both sides of every condition are taken, and closures are not run. The result only chooses
where to try an early start, so a mistake here cannot change what the pipeline does.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from wfxform.engines.nextflow.definitions import SORTING, Definition, Library
from wfxform.engines.nextflow.syntax import SyntaxNode

ONE, MAYBE_MANY, MANY = range(3)
_COLLECTING = ("collect", "toList", "toSortedList", "collectFile")
_GROUPING = ("groupTuple", "groupBy", "collate", "buffer")
_SCATTERING = ("flatten", "flatMap", "transpose")
_REDUCING = ("first", "last", "count", "sum", "min", "max", "reduce")
_DEEPEST = 50

Place = tuple[tuple[str, ...], int]


class Collecting(Struct, frozen=True):
    operator: str
    file: str
    line: int
    producers: frozenset[str]
    items: int
    by_completion: bool
    within: tuple[str, ...]
    """The workflows around it."""
    is_repeated: bool = False
    """It is combined with each item of another channel."""

    @property
    def place(self) -> "Place":
        return self.within, self.line

    @property
    def is_per_group(self) -> bool:
        return self.operator in _GROUPING


class Channel(Struct, frozen=True):
    sources: frozenset[str] = frozenset()
    """The processes whose outputs it carries."""
    items: int = ONE
    collecting: Collecting | None = None
    emitted: dict[str, "Channel"] = {}
    """Of a workflow's result, by name and by position."""
    collected: frozenset[Place] = frozenset()
    """The collectings that a process on its way has taken in."""


class Call(Struct, frozen=True):
    """One use of a process."""

    name: str
    """With the names of the workflows around it, as in a trace."""
    process: Definition
    file: str
    line: int
    inputs: tuple[Channel, ...]

    def shares(self, collecting: Collecting) -> bool:
        """Whether one collection goes to many tasks."""
        others = (channel for channel in self.inputs if channel.collecting is not collecting)
        is_repeated = collecting.is_repeated or any(channel.items == MANY for channel in others)
        return is_repeated and not collecting.is_per_group


def find_calls(library: Library, main: str) -> list[Call]:
    """Without an entry workflow, any of the main file's could be given to `-entry`."""
    defined = library.defined_in(main)
    calls: list[Call] = []
    for name in [""] if "" in defined else defined:
        if defined[name].kind == "workflow":
            _Scope(library, defined[name], (name,) if name else (), calls).run(())
    return calls


def _merged(channels: Sequence[Channel]) -> Channel:
    """In `groups.single.mix(MERGE.out)` the groups that are left have one member each."""
    collected = frozenset(place for channel in channels for place in channel.collected)
    collectings = [
        c.collecting for c in channels if c.collecting and c.collecting.place not in collected
    ]
    names = {name for channel in channels for name in channel.emitted}
    return Channel(
        frozenset(source for channel in channels for source in channel.sources),
        max((channel.items for channel in channels), default=ONE),
        max(collectings, key=lambda g: (bool(g.producers), g.is_per_group, g.items), default=None),
        {name: _merged([c.emitted[name] for c in channels if name in c.emitted]) for name in names},
        collected,
    )


class _Scope:
    """One use of a workflow."""

    def __init__(
        self, library: Library, workflow: Definition, path: tuple[str, ...], calls: list[Call]
    ) -> None:
        self._library = library
        self._workflow = workflow
        self._path = path
        self._calls = calls
        self._variables: dict[str, Channel] = {}

    def run(self, arguments: Sequence[Channel]) -> Channel:
        taken = (node.text for node in self._workflow.section("take"))
        self._variables = dict(zip(taken, arguments, strict=False))
        for statement in self._workflow.section("", "main"):
            self._value(statement)
        emitted = {}
        for position, node in enumerate(self._workflow.section("emit")):
            name = node.children[0].text if node.kind == "binary" else node.text
            emitted[name] = emitted[str(position)] = self._value(node)
        return replace(_merged(list(emitted.values())), emitted=emitted)

    def _value(self, node: SyntaxNode) -> Channel:
        match node.kind:
            case "variable":
                return self._variables.get(node.text, Channel())
            case "property":
                whole = self._value(node.children[0])
                return whole.emitted.get(node.text, whole)
            case "call":
                return self._call(node)
            case "binary":
                return self._binary(node)
            case "if":
                self._branches(node.children)
            case "block" | "either" | "list" | "cast":
                return _merged([self._value(child) for child in node.children])
        return Channel()

    def _branches(self, branches: Sequence[SyntaxNode]) -> None:
        before, after = self._variables, []
        for branch in branches:
            self._variables = dict(before)
            self._value(branch)
            after.append(self._variables)
        self._variables = dict(before)
        for name in {name for own in after for name in own if own[name] is not before.get(name)}:
            self._variables[name] = _merged([own[name] for own in after if name in own])

    def _binary(self, node: SyntaxNode) -> Channel:
        left, right = node.children
        if node.text == "=":
            value = self._value(right)
            for position, name in enumerate(left.children if left.kind == "list" else ()):
                self._variables[name.text] = value.emitted.get(str(position), value)
            if left.kind == "variable":
                self._variables[left.text] = value
            return value
        value = self._value(left)
        if node.text == "|":
            return self._piped(value, right)
        if node.text == "[":
            return value.emitted.get(right.text, value)
        return _merged([value, self._value(right)])

    def _piped(self, value: Channel, node: SyntaxNode) -> Channel:
        if node.kind == "binary":
            return _merged([self._piped(value, side) for side in node.children])
        if definition := self._library.find(self._workflow.file, node.text or "?"):
            return self._invoke(definition, node, [value])
        no_arguments = SyntaxNode("list", node.line, "", "", ())
        call = node if node.kind == "call" else replace(node, children=(node, no_arguments))
        return self._operator(value, call)

    def _call(self, node: SyntaxNode) -> Channel:
        target = node.children[0]
        if target.kind == "variable" and target.text in ("Channel", "channel"):
            return Channel(items=_items_made(node))
        if target.kind != "variable" or target.text != "this":
            return self._operator(self._value(target), node)
        arguments = [self._value(argument) for argument in node.arguments]
        definition = self._library.find(self._workflow.file, node.text or "?")
        return self._invoke(definition, node, arguments) if definition else _merged(arguments)

    def _invoke(
        self, definition: Definition, node: SyntaxNode, arguments: list[Channel]
    ) -> Channel:
        path, result = (*self._path, node.text), Channel()
        if definition.kind == "process":
            name = ":".join(path)
            self._calls.append(
                Call(name, definition, self._workflow.file, node.line, tuple(arguments))
            )
            repeats = any(line.calls("each") for line in definition.section("input"))
            taken = _merged(arguments)
            places = {channel.collecting.place for channel in arguments if channel.collecting}
            items = MANY if repeats else taken.items
            result = Channel(frozenset([name]), items, collected=taken.collected | places)
        elif len(path) < _DEEPEST and node.text not in self._path:
            result = _Scope(self._library, definition, path, self._calls).run(arguments)
        self._variables[node.text] = result  # For `NAME.out`.
        return result

    def _operator(self, channel: Channel, node: SyntaxNode) -> Channel:
        name, closures = node.text, [a for a in node.arguments if a.kind == "closure"]
        if name in ("set", "tap"):
            for closure in closures:
                self._variables.update({variable.text: channel for variable in closure.children})
            return channel
        if name in _COLLECTING or name in _GROUPING:
            return self._collected(channel, node, bool(closures))
        if name in _SCATTERING or name.startswith("split"):
            return Channel(channel.sources, MANY, collected=channel.collected)
        if name in _REDUCING:
            return replace(channel, items=ONE, emitted={})
        sorts = any(inner.calls(*SORTING) for closure in closures for inner in closure.walk())
        if channel.collecting and sorts:
            channel = replace(channel, collecting=replace(channel.collecting, by_completion=False))
        others = [self._value(argument) for argument in node.arguments]
        if name == "join" and "remainder" in node.options and channel.sources:
            # The idiom that asks whether a group exists.
            others = [replace(other, collecting=None) for other in others]
        result = replace(_merged([channel, *others]), emitted={})
        if result.collecting and name in ("combine", "cross") and result.items == MANY:
            result = replace(result, collecting=replace(result.collecting, is_repeated=True))
        is_widened = name in ("mix", "concat") and all(c.sources for c in (channel, *others))
        return replace(result, items=max(result.items, MAYBE_MANY)) if is_widened else result

    def _collected(self, channel: Channel, node: SyntaxNode, has_closure: bool) -> Channel:
        if channel.items == ONE and node.text in _COLLECTING:
            return channel
        order = node.options.get("sort")
        is_sorted = node.text == "toSortedList" or bool(order and order.text != "false")
        collecting = Collecting(
            node.text,
            self._workflow.file,
            node.line,
            channel.sources,
            channel.items,
            not is_sorted,
            self._path,
        )
        stays_many = node.text in _GROUPING or (node.text == "collectFile" and has_closure)
        return replace(
            channel, items=channel.items if stays_many else ONE, collecting=collecting, emitted={}
        )


def _items_made(factory: SyntaxNode) -> int:
    if factory.text in ("empty", "value"):
        return ONE
    if factory.text != "fromPath":
        is_single = factory.text == "of" and [a.kind for a in factory.arguments] == ["list"]
        return ONE if is_single else MANY
    texts = [n.text for a in factory.arguments for n in a.walk() if n.kind == "constant"]
    if any(character in text for text in texts for character in "*?{["):
        return MANY
    return ONE if texts and texts[-1] else MAYBE_MANY
