"""Ctrl-C."""

import signal
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# The real command, which also reports when the sampler is running.
ANNOUNCING_PROGRAM = """
import sys
import nutpie
from beliefbias import cli

def announce_and_sample(*args, sample=nutpie.sample, **options):
    print("sampler started", file=sys.stderr, flush=True)
    return sample(*args, **options)

nutpie.sample = announce_and_sample
sys.exit(cli.main())
"""

CONVERTING_PROGRAM = """
import signal
import sys
from beliefbias import cli

def convert_interrupt(args):
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise RuntimeError("a library's own exception") from None

cli.commands.run_reproduce = convert_interrupt
sys.exit(cli.main(["reproduce"]))
"""


def test_an_interrupt_during_sampling_exits_130_and_writes_no_file(working_directory):
    pytest.importorskip("nutpie")
    command = "fit ternary trials.csv --draws 50000 --save fit.nc --report fit.html"
    original_paths = set(working_directory.iterdir())
    argv = [sys.executable, "-c", ANNOUNCING_PROGRAM, *command.split()]
    with subprocess.Popen(
        argv, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            assert any("sampler started" in line for line in process.stderr)
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            stdout, stderr = process.communicate(timeout=30)  # the whole fit takes minutes
        finally:
            process.kill()
    assert (process.returncode, stdout) == (130, "")
    assert "Traceback" not in stderr
    assert set(working_directory.iterdir()) == original_paths


def test_an_interrupt_that_a_library_converts_still_exits_130():
    argv = [sys.executable, "-c", CONVERTING_PROGRAM]
    process = subprocess.run(argv, capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (130, "\nbeliefbias: interrupted.\n")
