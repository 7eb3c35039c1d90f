"""Put off INT, TERM and HUP until the run has ended its tasks and written its trace."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress


class Interrupts:
    """Readable, to a selector, once a signal has come."""

    def __init__(self, fd: int) -> None:
        self._fd = fd
        self.received: int | None = None

    def fileno(self) -> int:
        return self._fd


@contextmanager
def deferred_interrupts() -> Iterator[Interrupts]:
    """On leaving, the signal has the effect that it would have had.

    Only the main thread can catch signals. In another, the process dies as usual and the
    supervisor ends the tasks.
    """
    with ExitStack() as stack:
        readable, writable = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        stack.callback(os.close, readable)
        stack.callback(os.close, writable)
        interrupts = Interrupts(readable)

        def note(number: int, _: object) -> None:
            interrupts.received = interrupts.received or number
            with suppress(BlockingIOError):
                os.write(writable, b"!")

        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):  # As under nohup.
                    stack.callback(signal.signal, number, signal.signal(number, note))
        yield interrupts
    if interrupts.received:
        signal.raise_signal(interrupts.received)
        raise KeyboardInterrupt  # The caller's own handler returned, but the run is unfinished.
