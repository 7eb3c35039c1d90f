"""The ways in which a reducer's inputs can arrive, chosen to catch a gate that lets one through."""

from collections.abc import Sequence
from random import Random
from typing import Literal

from msgspec import Struct


class ArrivalOrder(Struct, frozen=True):
    """Inputs arrive only while the tool is blocked, so a run needs no sleeps."""

    name: str
    inputs: tuple[str, ...]
    half_written: frozenset[str] = frozenset()
    """These are there from the start with half their bytes. The others are absent."""
    pace: Literal["asked", "in turn", "together", "never", "streamed"] = "in turn"
    """What is released when the tool blocks: the input that it asks for, all up to that one,
    all in one release, or none, so that the finish has to. A streamed input first grows a few
    times, by random amounts."""
    seed: int = 0


def read_order(inputs: Sequence[str]) -> ArrivalOrder:
    """Follows the tool, and so finds out its true order."""
    return ArrivalOrder("read order", tuple(inputs), pace="asked")


def streamed_orders(as_read: Sequence[str], count: int, seed: int) -> list[ArrivalOrder]:
    return [
        ArrivalOrder(f"streamed {number}", tuple(as_read), pace="streamed", seed=seed + number)
        for number in range(1, count + 1)
    ]


def hostile_orders(as_read: Sequence[str], shuffles: int, seed: int) -> list[ArrivalOrder]:
    inputs, all_of_them = tuple(as_read), frozenset(as_read)
    random = Random(seed)
    return [
        ArrivalOrder("read order, half written", inputs, all_of_them),
        ArrivalOrder("reverse", inputs[::-1]),
        *(
            ArrivalOrder(
                f"shuffle {number}",
                tuple(random.sample(inputs, len(inputs))),
                frozenset(random.sample(inputs, len(inputs) // 2)),
            )
            for number in range(1, shuffles + 1)
        ),
        ArrivalOrder("all at once", inputs, pace="together"),
        ArrivalOrder("nothing released", inputs, all_of_them, pace="never"),
    ]
