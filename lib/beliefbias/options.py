"""Spell an option in an error message as the interface in use accepts it."""

import shlex
from collections.abc import Mapping
from contextvars import ContextVar

# The running command's flags, keyed by Python keyword. None for a Python caller.
COMMAND_FLAGS: ContextVar[Mapping[str, str] | None] = ContextVar("COMMAND_FLAGS", default=None)


def _format_value(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value)


def _join_argument(flag: str, argument: str) -> str:
    """Join a flag and its argument so that both a shell and argparse read them back unchanged."""
    separator = "=" if argument.startswith("-") else " "
    return flag + separator + shlex.quote(argument)


def format_option(keyword: str, value: object) -> str:
    """Format one option, as ``--column subj=participant`` or ``columns={'subj': 'participant'}``.

    Parameters
    ----------
    keyword
        The option's name as a Python keyword argument.
    value
        Its value in Python. True stands for a flag that takes no value.

    Returns
    -------
    str
        The option, or an empty string if the running command lacks it.
    """
    flags = COMMAND_FLAGS.get()
    if flags is None:
        return f"{keyword}={value!r}"
    if keyword not in flags:
        return ""
    flag = flags[keyword]
    match value:
        case True:
            return flag
        case Mapping():
            arguments = [f"{key}={_format_value(item)}" for key, item in value.items()]
        case _:
            arguments = [_format_value(value)]
    return " ".join(_join_argument(flag, argument) for argument in arguments)


def format_advice(template: str, keyword: str, value: object) -> str:
    """Format a sentence of advice to append to an error message.

    Parameters
    ----------
    template
        The sentence, with ``{option}`` where the option goes.
    keyword, value
        As for `format_option`.

    Returns
    -------
    str
        The sentence after a space, or an empty string if the running command lacks the option.
    """
    option = format_option(keyword, value)
    if not option:
        return ""
    return " " + template.replace("{option}", option)
