"""Find the profile that describes a task.

A verdict holds for a tool and its flags: `samtools cat` is eligible, `samtools merge` is not.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from wfxform.model.flags import flags_of, hidden, tool_of, verbs_of, words_of
from wfxform.model.profile import Profile, Syntax
from wfxform.model.workflow import Task

__all__ = ["flags_by_syntax", "flags_of", "profile_for", "profile_for_process", "tool_of"]


def profile_for(task: Task, profiles: Iterable[Profile], exact: bool = False) -> Profile | None:
    """One of the same tool and flags, else one of the task's type that differs only in options.

    With `exact`, only the former counts, as befits profiles that somebody else took.
    """
    tool = tool_of(task)
    related = [p for p in profiles if p.tool == tool or (p.name == task.name and not exact)]
    if not related:
        return None
    flags = flags_of(task)
    fitting = []
    for profile in related:
        if profile.syntax:
            verbs = verbs_of(profile.flags)
            if profile.tool == tool and flags_by_syntax(task, profile.syntax, verbs) == (
                *verbs,
                *sorted(profile.flags[len(verbs) :]),
            ):
                fitting.append(((2, 0, 0), profile))
            continue
        spelled = _spelled_out(profile.flags, flags)
        differences = len({*spelled} ^ {*flags})
        same_type = profile.name == task.name and not exact
        if verbs_of(spelled) == verbs_of(flags) and (same_type or not differences):
            fitting.append(((bool(differences), not same_type, differences), profile))
    return min(fitting, key=lambda pair: pair[0])[1] if fitting else None


def profile_for_process(name: str, profiles: Iterable[Profile]) -> Profile | None:
    """The one for a process of that name, in whichever workflow: `RNASEQ:ALIGN:STAR_ALIGN`."""
    process = re.split(r"[:.]", name)[-1]
    for profile in profiles:
        if profile.syntax and any(fnmatchcase(process, one) for one in profile.syntax.processes):
            return profile
    return None


def flags_by_syntax(task: Task, syntax: Syntax, verbs: Sequence[str]) -> tuple[str, ...]:
    """As many leading words as `verbs`, then the options that matter, each in one spelling."""
    files = {use.name for use in (*task.inputs, *task.outputs)}
    words = words_of(task.arguments, files)
    leading, words = words[: len(verbs)], words[len(verbs) :]
    if syntax.bare_letters and words and not words[0].startswith("-"):
        words[:1] = [f"-{letter}" for letter in words[0]]
    named = {syntax.synonyms.get(option, option) for option in _options(words, syntax)}
    if syntax.deciding is not None:
        named.intersection_update(syntax.deciding)
    return (*leading, *sorted(named.difference(syntax.neutral)))


def _options(words: Sequence[str], syntax: Syntax) -> Iterator[str]:
    for word in words:
        if word == "--":
            return
        if word.startswith("--") or word in (*syntax.neutral, *(syntax.deciding or ())):
            yield word.partition("=")[0]
        elif word.startswith("-"):
            for letter in word[1:]:
                yield f"-{letter}"
                if letter in syntax.valued_letters:
                    break


def _spelled_out(stored: Sequence[str], flags: Sequence[str]) -> Sequence[str]:
    if not any("#" in flag for flag in stored):
        return stored
    plain = {hidden(flag): flag for flag in flags}
    return [flag if flag in flags else plain.get(flag, flag) for flag in stored]
