"""The `beliefbias` command: parse the arguments, call the package, and write the outputs."""

import logging
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from enum import IntEnum
from io import StringIO

from beliefbias.cli import arguments, outputs, streams
from beliefbias.cli.interrupts import INTERRUPT_STATUS, handle_interrupts
from beliefbias.errors import ConvergenceError, InputError
from beliefbias.options import COMMAND_FLAGS

logger = logging.getLogger(__name__)


class ExitStatus(IntEnum):
    SUCCESS = 0
    BAD_INPUT = 2
    NOT_CONVERGED = 3
    INTERRUPTED = INTERRUPT_STATUS


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command.

    Parameters
    ----------
    argv
        The arguments after the program's name. By default, those of the process.

    Returns
    -------
    int
        The exit status.
    """
    if argv is None:
        argv = sys.argv[1:]
    status = ExitStatus.SUCCESS
    with streams.log_to_stderr():
        try:
            with handle_interrupts():
                _run_command(argv)
        # An OSError is a file or directory that a library cannot use, such as its cache.
        except* (InputError, OSError) as group:
            _log_errors(group)
            status = ExitStatus.BAD_INPUT
        except* ConvergenceError as group:
            _log_errors(group)
            status = ExitStatus.NOT_CONVERGED
        except* KeyboardInterrupt:
            print(file=sys.stderr)  # end the line of a progress bar
            logger.error("interrupted.")
            status = ExitStatus.INTERRUPTED
    return status.value


def _log_errors(group: ExceptionGroup[Exception]) -> None:
    for error in group.exceptions:
        if isinstance(error, OSError) and error.filename is not None:
            logger.error("%s: %s.", error.filename, error.strerror)
        else:
            logger.error("%s", error)


def _run_command(argv: Sequence[str]) -> None:
    parser = arguments.build_parser()
    try:
        # argparse ignores a failed write, so the help is written here.
        with redirect_stdout(StringIO()) as help_text:
            args = parser.parse_args(argv)
    except SystemExit:
        streams.write_stdout(help_text.getvalue())
        return
    with COMMAND_FLAGS.set(args.flags):
        outputs.check_output_paths(args)
        with redirect_stdout(sys.stderr):  # standard output holds the result and nothing else
            result = args.run(args)
        outputs.write_outputs(result, args, argv)
