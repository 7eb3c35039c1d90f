"""What an early run used. An engine that measures the adopting task would see almost nothing."""

from __future__ import annotations

from collections import namedtuple


class EarlyUsage(namedtuple("Usage", "began_s ended_s cpu_s peak_memory_bytes blocked")):
    """Times count from the epoch, on the early run's node. `blocked` has the two ends of each wait
    for an input. The CPU time is the tool's alone, and the peak is that of its largest process.
    """

    __slots__ = ()

    @property
    def busy_s(self) -> float:
        waited_s = sum(until - since for since, until in self.blocked)
        return float(max(0.0, self.ended_s - self.began_s - waited_s))

    def as_text(self) -> str:
        waits = (time_s for wait in self.blocked for time_s in wait)
        return " ".join(f"{number:.3f}" for number in (*self[:4], *waits))

    @classmethod
    def of_text(cls, text: str) -> EarlyUsage | None:
        """None for the empty text of an older wrapper."""
        if not text:
            return None
        began_s, ended_s, cpu_s, peak, *waits = map(float, text.split())
        return cls(began_s, ended_s, cpu_s, int(peak), tuple(zip(waits[::2], waits[1::2])))
