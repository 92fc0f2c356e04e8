"""Read a user's file within a size limit, and write an output atomically."""

import logging
import os
import shutil
import stat
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError

MAX_BYTES = 100_000_000
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json")  # what is read from a directory
PathLike = str | os.PathLike[str]

# `decode_text` raises an error where this logger would warn.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def read_bytes(path: PathLike, limit: int = MAX_BYTES) -> bytes:
    """Read a file, or raise `InputError` if it is unreadable or has more than `limit` bytes."""
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit:,} bytes.")
    return data


def decode_text(data: bytes, name: PathLike) -> str:
    """Decode by the byte-order mark, else as UTF-8, else as Windows-1252, with LF line ends."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup
    is_supported = str(decoded.original_encoding).startswith(("utf-", "windows-1252"))
    if text is None or (text and (decoded.contains_replacement_characters or not is_supported)):
        raise InputError(f"{name}: not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    # Concatenated exports have byte-order marks in mid-file.
    text = text.replace("\ufeff", "").replace("\0", "")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def read_text(path: PathLike, limit: int = MAX_BYTES) -> str:
    """Read a model file, a restriction file or a table as text.

    Parameters
    ----------
    path
        The file.
    limit
        Its maximum size in bytes.

    Returns
    -------
    str
        The text in NFC, with LF line ends.

    Raises
    ------
    InputError
        If the file is unreadable, too large or not text.
    """
    return decode_text(read_bytes(path, limit), path)


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """Check that an output can be written without replacing an input or a protected file.

    Parameters
    ----------
    path
        The output file.
    inputs
        The input files, and directories of input tables.

    Returns
    -------
    pathlib.Path
        `path` with its symbolic links resolved.

    Raises
    ------
    InputError
        If `path` must not or cannot be written.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InputError(f"{path}: is a directory or a device. Give a file name.")
    if not target.parent.is_dir() or not os.access(target.parent, os.W_OK):
        raise InputError(f"{path}: its directory does not exist or cannot be written to.")
    if not target.exists():
        return target
    if any(target.samefile(file) for file in _list_input_files(inputs)):
        raise InputError(f"{path}: is an input, and would be overwritten. Choose another name.")
    # A rename ignores the permissions of the file that it replaces, and os.access does for root.
    if not (target.stat().st_mode & stat.S_IWUSR and os.access(target, os.W_OK)):
        raise InputError(f"{path}: is write-protected. Choose another name, or make it writable.")
    return target


def _list_input_files(inputs: Iterable[PathLike]) -> list[Path]:
    paths = []
    for source in map(Path, inputs):
        paths.append(source)
        paths.extend(file for file in source.rglob("*") if file.suffix.lower() in TABLE_SUFFIXES)
    return [path for path in paths if path.exists()]


@contextmanager
def write_atomically(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` only if the block completes.

    Parameters
    ----------
    path, inputs
        As for `check_output`.

    Yields
    ------
    pathlib.Path
        The path to write to, which has the same file name as `path`.

    Raises
    ------
    InputError
        If `check_output` rejects `path`, or the block raises `OSError`.
    """
    target = check_output(path, inputs)
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as directory:
            temporary_path = Path(directory, target.name)
            yield temporary_path
            if target.exists():
                shutil.copymode(target, temporary_path)
            temporary_path.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}).") from None
