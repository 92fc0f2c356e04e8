import json

import pytest
import samples

from beliefbias import cli


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """The current directory, which holds the sample files."""
    monkeypatch.chdir(tmp_path)
    samples.write_samples(tmp_path)
    return tmp_path


@pytest.fixture
def run_json(capsys):
    """Run a command that must succeed, and return its JSON."""

    def run(command):
        status = cli.main([*command.split(), "--json"])
        captured = capsys.readouterr()
        assert status == 0, captured.err
        return json.loads(captured.out, parse_constant=pytest.fail)

    return run


@pytest.fixture
def run_failing(capsys):
    """Run a command that must fail with one message and no result, and return the message."""

    def run(command, expected_status=2):
        status = cli.main(command.split())
        captured = capsys.readouterr()
        assert (status, captured.out) == (expected_status, "")
        (message,) = [line for line in captured.err.splitlines() if line.startswith("beliefbias: ")]
        return message.removeprefix("beliefbias: ")

    return run
