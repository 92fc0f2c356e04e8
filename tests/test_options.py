"""The spelling of an option in an error message."""

import pytest

from beliefbias.options import COMMAND_FLAGS, format_advice

FLAGS = {"columns": "--column", "within": "--within", "per_person": "--per-person"}


@pytest.mark.parametrize(
    ("keyword", "value", "python_option", "command_option"),
    [
        (
            "columns",
            {"id": "participant"},
            "columns={'id': 'participant'}",
            "--column id=participant",
        ),
        ("within", {"d": ("a", "b")}, "within={'d': ('a', 'b')}", "--within d=a,b"),
        ("per_person", True, "per_person=True", "--per-person"),
    ],
)
def test_advice_fits_the_interface(keyword, value, python_option, command_option):
    assert format_advice("Try {option}.", keyword, value) == f" Try {python_option}."
    with COMMAND_FLAGS.set(FLAGS):
        assert format_advice("Try {option}.", keyword, value) == f" Try {command_option}."


def test_a_command_that_lacks_the_option_gets_no_advice():
    with COMMAND_FLAGS.set(FLAGS):
        assert format_advice("Try {option}.", "sheet", "one") == ""
