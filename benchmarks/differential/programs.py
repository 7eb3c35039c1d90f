"""Compose a random reducer, and its producers, from the shell fragments in steps/.

A fragment begins with a line `#: name`. In it `{{x,y}}` is a choice, and one list of choices
takes the same value wherever it appears. A fragment reads the input `$in`, which is `$name`
in the directory `$WORK`, and begins the names of its own files with `$s`. A producer's
fragment gets the input's bytes on stdin, and does what follows `pause` once the input is due.

A fragment must give one result in every plain run, however loaded the machine is:

- It prints no time, process id or random name, and begins each line on stderr with "note:".
- It sleeps for 20 ms, which is over a tick of the files' clock, before it expects a newer time.
- It sets a file's time against a fine clock, since `time()` can be a tick behind the file.
- It allows `$LIMIT` seconds only for work that takes milliseconds.
- It leaves no process running.
"""

import random
import re
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

LIMIT_S = 3
# A clock that counts whole seconds must also show more than the limit.
LONG_HOLD_S = LIMIT_S + 1.1
SHORT_HOLDS_S = (0, 0.01, 0.03, 0.1, 0.3)

COMMON = {"text": 4, "files": 6, "temporary": 4, "file_times": 4, "processes": 3}
# The share of programs whose last input is read by a fragment of each of these families.
OCCASIONAL = {"time_limits": 0.25, "shared": 0.12, "unusual": 0.04}
LISTS = {
    "CLOCKS": "realtime,monotonic,raw,coarse,boottime,tai,time,times,gettimeofday,sysinfo,"
    "syscall,cycles",
    "WAITS": "poll,ppoll,select,epoll,socket,semaphore,steady-semaphore,futex,sigtimedwait,"
    "itimer,timer,timer-until,timerfd,timerfd-until,sleep,sleep-until",
}
_CHOICE = re.compile(r"\{\{(.*?)\}\}")


class Fragment(NamedTuple):
    family: str
    name: str
    text: str

    def variants(self):
        lists = list(dict.fromkeys(_CHOICE.findall(self.text)))
        for values in product(*(LISTS.get(words, words).split(",") for words in lists)):
            text = self.text
            for words, value in zip(lists, values, strict=True):
                text = text.replace("{{" + words + "}}", value)
            yield Fragment(self.family, " ".join([self.name, *values]), text)


class Input(NamedTuple):
    name: str
    content: bytes
    producer: str
    hold_s: float | None
    """None for an input that is complete before the early run starts."""


class Program(NamedTuple):
    label: str
    script: str
    inputs: list
    is_private: bool
    """No network, foreign signal, shared lock, or write outside its own directories."""
    umask: int
    finish_releases: bool
    """Whether the input that comes last is left for finish to release."""


@cache
def fragments(family):
    text = (Path(__file__).parent / "steps" / f"{family}.sh").read_text()
    parts = (part.partition("\n") for part in text.split("#: ")[1:])
    return [Fragment(family, name, body) for name, _, body in parts]


def compose(seed):
    chance = random.Random(seed)
    families = chance.choices(list(COMMON), list(COMMON.values()), k=chance.randint(2, 4))
    rest = 1 - sum(OCCASIONAL.values())
    families[-1] = chance.choices([*OCCASIONAL, families[-1]], [*OCCASIONAL.values(), rest])[0]
    steps = [_draw(chance, family) for family in families]
    return _program(f"seed {seed}", chance, steps, lambda: _draw(chance, "producers").text)


def each_alone():
    """A minimal program for every variant of every fragment, beside the simplest producers."""
    producer = fragments("producers")[0].text
    for family in (*COMMON, *OCCASIONAL):
        for step in (each for fragment in fragments(family) for each in fragment.variants()):
            label = f"{family}/{step.name}"
            yield _program(label, random.Random(label), [step], lambda: producer)


def _draw(chance, family):
    return chance.choice(list(chance.choice(fragments(family)).variants()))


def _program(label, chance, steps, producer):
    """The tool is held at `a` before it can do anything that ends an early run.

    The last fragment is the first to read `c`. The others read `b`, or `a` again.
    """
    a, b, c = (chance.choice(["", "", "parts/"]) + f"{letter}.txt" for letter in "abc")
    holds_s = {name: chance.choice(SHORT_HOLDS_S) for name in (a, b, c)}
    if chance.random() < 0.3:
        holds_s[b] = None
    if steps[-1].family == "time_limits":
        holds_s[c] = LONG_HOLD_S
    reads = [*(chance.choice([a, b, b]) for _ in steps[1:]), c]
    lines = [f"head -n 1 {a} > out"]
    for number, (step, name) in enumerate(zip(steps, reads, strict=True), 1):
        path = chance.choice(["", "", "./", "$WORK/"]) + name
        sink = chance.choice([">> out", ">> out", "", f"> s{number}-result"])
        lines += [f"# {step.family}/{step.name}", f'export s=s{number} name={name} in="{path}"']
        lines += [f"(\n{step.text}) {sink}"]
    lines += ["echo end >> out", "[ ! -e last-words ] || . ./last-words"]
    inputs = [Input(name, _table(chance), producer(), holds_s[name]) for name in (a, b, c)]
    is_private = all(step.family != "shared" for step in steps)
    umask = chance.choice([0o022, 0o022, 0o002, 0o077])
    return Program(label, "\n".join(lines), inputs, is_private, umask, chance.random() < 0.5)


def _table(chance):
    """The longest does not fit in a pipe."""
    rows = "".join(f"k{chance.randrange(5)}\t{chance.randrange(9999)}\n" for _ in range(100))
    return rows.encode() * chance.choice([1, 1, 10, 100])
