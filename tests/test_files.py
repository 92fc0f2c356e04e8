"""Decoding, and the protection of existing files."""

import stat

import pandas as pd
import pytest

from beliefbias import files, tables
from beliefbias.errors import InputError


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(write_file, tmp_path):
    path = write_file("old")
    with pytest.raises(KeyboardInterrupt), files.write_atomically(path) as temporary_path:
        temporary_path.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_an_input_is_never_an_output(write_file, tmp_path):
    path = write_file("precious", "class/a.csv")
    (tmp_path / "link.csv").symlink_to(path)
    for output, given in [(path, path), (tmp_path / "link.csv", path), (path, path.parent)]:
        with pytest.raises(InputError, match="is an input"):
            files.check_output(output, [given])


@pytest.mark.parametrize("name", ["刘洋", "Zoë", "Ирина", "محمد", "é", "Ñ", "ü" * 50])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_never_decoded_as_windows_1252(write_file, name, encoding):
    text = f"{name},valid,believable,yes,3000\n" * 8
    assert files.read_text(write_file(text.encode(encoding))) == text


@pytest.mark.parametrize("text", ["Zoë", "don’t", "ab€", ""])
def test_windows_1252_is_read(write_file, text):
    assert files.read_text(write_file(text.encode("cp1252"))) == text


def test_a_write_protected_file_is_left_unchanged(write_file):
    path = write_file("protected")
    path.chmod(0o444)
    with pytest.raises(InputError, match="write-protected"):
        tables.write_csv(pd.DataFrame({"a": [1]}), path)
    assert path.read_text() == "protected"


def test_a_replaced_file_keeps_its_permissions(write_file):
    path = write_file("private")
    path.chmod(0o600)
    tables.write_csv(pd.DataFrame({"a": [1]}), path)
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("a\n1\n", 0o600)
