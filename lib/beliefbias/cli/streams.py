"""Standard output and standard error, either of which may be full, closed or a broken pipe."""

import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from typing import TextIO

from beliefbias import report
from beliefbias.errors import InputError

STDERR_DESCRIPTOR = 2


def _redirect_to_null_device(descriptor: int) -> None:
    """Discard all further output to a descriptor, including the buffer that is flushed at exit."""
    null_descriptor = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null_descriptor, descriptor)
    os.set_inheritable(descriptor, True)


def write_stdout(text: str) -> None:
    """Write to standard output. A reader that stops early, as `head` does, is not an error.

    Raises
    ------
    InputError
        If standard output is closed or cannot be written.
    """
    if not text:
        return
    if sys.stdout is None:
        raise InputError("standard output: cannot be written (it is closed).")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the encoding may lack a character
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        _redirect_to_null_device(sys.stdout.fileno())
    except OSError as error:
        _redirect_to_null_device(sys.stdout.fileno())
        raise InputError(f"standard output: cannot be written ({error.strerror}).") from None


class _BestEffortStream(io.TextIOBase):
    """A text stream that ignores write errors, so that a progress message cannot abort a fit."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return self._stream.encoding

    def fileno(self) -> int:
        return self._stream.fileno()

    def isatty(self) -> bool:
        return self._stream.isatty()

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            _redirect_to_null_device(self.fileno())
        return len(text)


class _MessageFormatter(logging.Formatter):
    """Format a record as one printable line. An error starts with the program's name."""

    def format(self, record: logging.LogRecord) -> str:
        message = report.remove_control_characters(record.getMessage())
        if record.levelno >= logging.ERROR:
            return f"beliefbias: {message}"
        return message


@contextmanager
def log_to_stderr() -> Iterator[None]:
    """Show the package's messages of level INFO and above on standard error."""
    if sys.stderr is None:  # it is closed, and worker processes cannot start without it
        _redirect_to_null_device(STDERR_DESCRIPTOR)
        sys.stderr = os.fdopen(STDERR_DESCRIPTOR, "w", errors="replace")
    stream = _BestEffortStream(sys.stderr)
    handler = logging.StreamHandler(stream)
    handler.setFormatter(_MessageFormatter())
    package_logger = logging.getLogger("beliefbias")
    previous_level = package_logger.level
    package_logger.setLevel(logging.INFO)
    package_logger.addHandler(handler)
    try:
        with redirect_stderr(stream):
            yield
    finally:
        package_logger.removeHandler(handler)
        package_logger.setLevel(previous_level)
