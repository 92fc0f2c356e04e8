"""Validate a command's output paths, and write its result to standard output and to files."""

import logging
import shlex
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from beliefbias import files, report
from beliefbias.cli.commands import get_given_options
from beliefbias.cli.streams import write_stdout
from beliefbias.errors import InputError

if TYPE_CHECKING:
    from beliefbias.cli.stimulus_lists import StimulusLists
    from beliefbias.design.power import Power
    from beliefbias.results import FitResult, Result

logger = logging.getLogger(__name__)

INPUT_OPTIONS = ("source", "endorsements", "priors", "tree", "counts", "content")
# By option, in the order in which the files are written.
OUTPUT_SUFFIXES = {"report": ".html", "plot": ".png", "output": ".csv", "save": ".nc"}


def check_output_paths(args: Namespace) -> None:
    """Raise InputError for an unusable output path, before the command does any work."""
    input_paths = list(get_given_options(args, *INPUT_OPTIONS).values())
    input_paths += vars(args).get("restrict", [])  # each is a restriction or a file of them
    for option, path in get_given_options(args, *OUTPUT_SUFFIXES).items():
        files.check_output(path, input_paths)
        # This keeps a mistake such as `--report data.csv` from overwriting data.
        suffix = OUTPUT_SUFFIXES[option]
        if Path(path).suffix.lower() != suffix:
            raise InputError(f"--{option} must be a file name that ends in {suffix}, got {path}.")


def write_outputs(result: Result, args: Namespace, argv: Sequence[str]) -> None:
    """Print the result and write each requested file, even if an earlier output fails.

    Raises
    ------
    ExceptionGroup
        With the exception of each output that failed.
    """
    writers: list[Callable[[], None]] = [partial(_print_result, result, args)]
    for option, path in get_given_options(args, *OUTPUT_SUFFIXES).items():
        writers.append(partial(_write_file, result, option, path, args.title, argv))
    errors = []
    for write in writers:
        try:
            write()
        except Exception as error:
            errors.append(error)
    if errors:
        raise ExceptionGroup("Some outputs were not written.", errors)


def _print_result(result: Result, args: Namespace) -> None:
    from beliefbias.cli.stimulus_lists import StimulusLists

    if args.json:
        write_stdout(report.format_json(result))
    elif isinstance(result, StimulusLists):
        # Standard output must be valid CSV, so the notes go to standard error.
        for note in result.notes():
            logger.info("%s", note)
        if args.output is None:
            write_stdout(result.format_csv())
    else:
        write_stdout(report.format_text(result))


def _write_file(result: Result, option: str, path: str, title: str, argv: Sequence[str]) -> None:
    # argparse offers each option only on the commands whose result supports it.
    match option:
        case "report":
            command = shlex.join(["beliefbias", *argv])
            report.write(cast("FitResult", result), path, title, command)
        case "plot":
            _write_power_plot(cast("Power", result), path)
        case "output":
            cast("StimulusLists", result).save(path)
        case "save":
            from beliefbias.hierarchical import HierarchicalFit

            if not isinstance(result, HierarchicalFit):
                logger.warning("Did not write %s: there are no estimates to save.", path)
                return
            result.save(path)
    logger.info("Wrote %s", path)


def _write_power_plot(result: Power, path: str) -> None:
    from beliefbias.plots import mpt as mpt_plots
    from beliefbias.plots import style

    style.apply_style()
    png = style.render_png(mpt_plots.power(result))
    with files.write_atomically(path) as temporary_path:
        temporary_path.write_bytes(png)
