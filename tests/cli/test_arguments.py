"""Parsing of the command line, and the options that error messages may name."""

import re
import shlex
import subprocess
import sys

import pytest

from beliefbias.cli.arguments import build_parser
from beliefbias.options import COMMAND_FLAGS, format_option


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("", "the following arguments are required: COMMAND. See beliefbias --help."),
        ("fit ternay t.csv", "invalid choice: 'ternay', maybe you meant 'ternary'?"),
        ("fit sdt t.csv --column subj", "--column: expected YOURS=OURS, got 'subj'."),
        ("fit sdt t.csv --scale 7", "--scale: expected the codes for surely invalid and surely"),
        ("fit sdt t.csv --scale 1,2,3", "as in 1,6, got '1,2,3'. See beliefbias fit sdt --help."),
        ("fit sdt t.csv --min 2", "unrecognized arguments: --min 2."),
        ("fit ternary t.csv --delta-sd nan", "--delta-sd: expected a finite number, got 'nan'."),
        ("judge AI1 --prior 1,x", "--prior: expected a finite number, got 'x'."),
        ("power --people 1.5", "--people: expected comma-separated integers, got '1.5'."),
        ("fit mpt m c --within d=Do", "--within: expected a name and two parameters"),
        ("fit mpt m c --within Do,Dn", "--within: expected a name and two parameters"),
        (
            "fit mpt model.eqn counts.csv --method latent-trait --within d=Do,Dn --within d=g,Dn",
            "Each --within needs a name of its own, got 'd' twice.",
        ),
        (
            "fit mpt model.eqn counts.csv --group group --delta-sd 1",
            "--method ml does not take --delta-sd, --group. Add --method latent-trait.",
        ),
        (
            "fit mpt model.eqn counts.csv --formula x --prior sd=half_normal(1) --loo",
            "--method ml does not take --formula, --prior, --loo. Add --method latent-trait.",
        ),
        (
            "fit sdt ratings.csv --seed 0 --per-person --save fit.nc",
            "--method ml does not take --seed, --per-person, --save. Add --method hierarchical.",
        ),
        (
            "fit sdt ratings.csv --method hierarchical --by study",
            "does not take --by. Use --method",
        ),
        (
            "fit mpt model.eqn counts.csv --method latent-trait --delta-sd 1",
            "it needs --within or --group.",
        ),
        ("fit ternary trials.csv --delta-sd 1 --prior delta=normal(0,2)", "set the same prior"),
        ("fit ternary trials.csv --prior normal(0,1)", "--prior: expected NAME=SPEC"),
        ("fit ternary trials.csv --prior sd=gamma(1,1) --prior sd=gamma(2,1)", "got 'sd' twice."),
        ("fit ternary", "needs either trials"),
        ("fit ternary trials.csv --rehearse", "needs either trials"),
        ("compare --sheet one", "need a file of endorsements or of priors."),
    ],
)
def test_an_invalid_argument_is_named(run_failing, command, expected):
    assert expected in run_failing(command)


@pytest.mark.parametrize(
    ("keyword", "value", "expected"),
    [
        ("scale", (6, 1), (6, 1)),
        ("scale", (-3, 3), (-3, 3)),
        ("columns", {"Subject's ID": "participant"}, [("Subject's ID", "participant")]),
        ("labels", {"-": "no", "a=b?": "yes"}, [("-", "no"), ("a=b?", "yes")]),
        ("sheet", "Study $1", "Study $1"),
        ("per_person", True, True),
    ],
)
def test_an_advised_option_can_be_pasted_into_a_shell(keyword, value, expected):
    parser = build_parser()
    command = ["fit", "ternary", "trials.csv"]
    with COMMAND_FLAGS.set(parser.parse_args(command).flags):
        advice = format_option(keyword, value)
    assert vars(parser.parse_args(command + shlex.split(advice)))[keyword] == expected


def test_advice_names_only_options_of_the_running_command(run_failing):
    assert "--column" in run_failing("fit sdt counts.csv")
    message = run_failing("stimuli --content counts.csv")
    assert "category" in message
    assert "--column" not in message
    assert "columns=" not in message
    assert COMMAND_FLAGS.get() is None


@pytest.mark.parametrize(
    ("command", "slow_modules"),
    [
        ("--help", "numpy pandas"),
        ("judge AI1 --domain knife", "pandas scipy matplotlib pymc"),
        ("fit strength", "pymc arviz numba matplotlib"),
        ("fit mpt model.eqn counts.csv --restrict Dn=Do", "pymc arviz numba matplotlib"),
        ("fit mpt model.eqn counts.csv --restrict Dn=Do --report fit.html", "pymc arviz numba"),
    ],
)
def test_a_fast_command_imports_no_slow_library(command, slow_modules):
    argv = [sys.executable, "-X", "importtime", "-m", "beliefbias", *command.split()]
    import_log = subprocess.run(argv, capture_output=True, text=True, check=True).stderr
    imported_modules = set(re.findall(r"\| +(\w+)[\w.]*$", import_log, re.M))
    assert "beliefbias" in imported_modules
    assert imported_modules.isdisjoint(slow_modules.split())
