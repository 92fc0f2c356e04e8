"""Make Ctrl-C end a command promptly, whichever library is running."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

INTERRUPT_STATUS = 130
SHUTDOWN_TIMEOUT_SECONDS = 2


@contextmanager
def handle_interrupts() -> Iterator[None]:
    """On SIGINT, terminate the worker processes and raise KeyboardInterrupt from the block."""
    is_interrupted = False

    def handle_signal(_signal_number: int, _frame: FrameType | None) -> None:
        nonlocal is_interrupted
        if not is_interrupted:
            is_interrupted = True
            _schedule_forced_exit()
        for worker in multiprocessing.active_children():
            worker.terminate()
        raise KeyboardInterrupt

    previous_handler = signal.signal(signal.SIGINT, handle_signal)
    try:
        yield
    except BaseException:
        if is_interrupted:  # a library may have converted the interrupt to another exception
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, previous_handler)


def _schedule_forced_exit() -> None:
    """Exit after a timeout, because compiled code can ignore an interrupt or block on a thread."""
    timer = threading.Timer(SHUTDOWN_TIMEOUT_SECONDS, os._exit, [INTERRUPT_STATUS])
    timer.daemon = True
    timer.start()
