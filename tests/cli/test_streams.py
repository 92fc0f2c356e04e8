"""Standard streams that are full, closed or broken, and a home directory that is unusable."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from beliefbias import cli

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")

PROGRAM = shlex.join([sys.executable, "-m", "beliefbias"])
DISK_FULL_MESSAGE = "beliefbias: standard output: cannot be written (No space left on device).\n"


def run_in_shell(command, environment=None):
    return subprocess.run(
        f"{PROGRAM} {command}", shell=True, capture_output=True, text=True, env=environment
    )


@pytest.mark.parametrize(
    "command",
    ["--help", "judge AI1", "judge AI1 --json", "stimuli --participants 50 --content content.csv"],
)
def test_full_stdout_exits_2_with_one_message(command):
    process = run_in_shell(f"{command} > /dev/full")
    assert (process.returncode, process.stderr) == (2, DISK_FULL_MESSAGE)


def test_full_stdout_keeps_the_output_files():
    process = run_in_shell("stimuli --json --output lists.csv > /dev/full")
    assert (process.returncode, process.stderr) == (2, "Wrote lists.csv\n" + DISK_FULL_MESSAGE)
    assert len(Path("lists.csv").read_text().splitlines()) == 9


def test_closed_stdout_exits_2():
    process = run_in_shell("judge AI1 >&-")
    assert process.returncode == 2
    assert process.stderr == "beliefbias: standard output: cannot be written (it is closed).\n"


def test_a_broken_pipe_is_not_an_error():
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with open(write_descriptor, "wb") as pipe:
        argv = shlex.split(f"{PROGRAM} judge AI1")
        process = subprocess.run(argv, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert (process.returncode, process.stderr) == (0, "")


@pytest.mark.parametrize("redirection", ["2> /dev/full", "2>&-"])
def test_unusable_stderr_changes_neither_the_result_nor_the_status(redirection):
    process = run_in_shell(f"power --people 20 --simulations 5 --seed 1 --json {redirection}")
    assert process.returncode == 0
    assert json.loads(process.stdout)["seed"] == 1
    process = run_in_shell(f"judge XX9 {redirection}")
    assert (process.returncode, process.stdout) == (2, "")


def test_stdout_escapes_characters_that_its_encoding_lacks():
    Path("names.csv").write_text("participant,Hit,Miss,FA,CR\n刘洋,8,2,3,7\n", encoding="utf-8")
    command = "fit mpt model.eqn names.csv --restrict Dn=Do --per-person"
    process = run_in_shell(command, os.environ | {"PYTHONIOENCODING": "ascii"})
    assert process.returncode == 0
    assert r"\u5218\u6d0b" in process.stdout


def test_a_report_needs_no_home_directory():
    # Unlike a read-only directory, a regular file also stops the root user.
    environment = {name: value for name, value in os.environ.items() if "XDG_" not in name}
    environment["HOME"] = os.path.abspath("model.eqn")
    process = run_in_shell("fit sdt ratings.csv --report fit.html", environment)
    assert process.returncode == 0, process.stderr
    assert "<img" in Path("fit.html").read_text(encoding="utf-8")


def test_a_cache_directory_that_cannot_be_created_is_named(run_failing, monkeypatch):
    monkeypatch.setattr(cli.commands, "run_reproduce", lambda _: os.mkdir("model.eqn/cache"))
    assert run_failing("reproduce") == "model.eqn/cache: Not a directory."
