"""The commands' arguments.

An option's `dest` is the keyword of the Python function that it is passed to, and an option that
is not given takes that function's default.
"""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, override

from beliefbias.cli import commands, converters
from beliefbias.errors import InputError

if TYPE_CHECKING:
    from beliefbias.results import Result


class Parser(argparse.ArgumentParser):
    """A parser that records its flags by `dest`, and raises InputError instead of exiting."""

    def __init__(self, **settings: Any) -> None:
        self.flags: dict[str, str] = {}
        super().__init__(allow_abbrev=False, suggest_on_error=True, **settings)

    @override
    def add_argument(self, *names: str, **settings: Any) -> argparse.Action:
        action = super().add_argument(*names, **settings)
        if action.option_strings:
            self.flags[action.dest] = action.option_strings[-1]
        return action

    @override
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _add_reader_options(parser: Parser) -> None:
    parser.add_argument(
        "--column",
        dest="columns",
        type=converters.parse_rename,
        action="append",
        metavar="YOURS=OURS",
        help="name a column, as in subj=participant",
    )
    parser.add_argument(
        "--label",
        dest="labels",
        type=converters.parse_rename,
        action="append",
        metavar="YOURS=OURS",
        help="name a label, as in y=yes or timeout=skip",
    )
    parser.add_argument("--sheet", metavar="NAME", help="a workbook's sheet, if several hold data")


def _add_trial_arguments(parser: Parser, is_source_required: bool = True) -> None:
    parser.add_argument(
        "source",
        nargs=None if is_source_required else "?",
        metavar="trials",
        help="a table of trials, or a directory with a file for each person",
    )
    parser.add_argument(
        "--scale",
        type=converters.parse_scale,
        metavar="INVALID,VALID",
        help="the ratings for surely invalid and surely valid, as in 1,6 or 0,5 or 7,1",
    )
    parser.add_argument(
        "--min-seconds",
        type=converters.parse_number,
        metavar="S",
        help="drop people whose mean time is under S",
    )
    _add_reader_options(parser)


def _add_difference_options(parser: Parser) -> None:
    parser.add_argument("--group", metavar="COLUMN", help="compare the groups in this column")
    parser.add_argument(
        "--delta-sd",
        type=converters.parse_number,
        metavar="SD",
        help="prior sd of a difference (default: 0.84)",
    )


def _add_hierarchical_options(parser: Parser) -> None:
    parser.add_argument(
        "--formula",
        action="append",
        metavar="TEXT",
        help='as in "x + (1|participant) + (1|item)", or "g ~ x" for one parameter',
    )
    parser.add_argument(
        "--prior",
        type=converters.parse_prior,
        action="append",
        metavar="NAME=SPEC",
        help='as in "slope=normal(0, 1)" or "sd=exponential(2)"',
    )
    parser.add_argument(
        "--loo", action="store_true", default=None, help="add leave-one-trial-out cross-validation"
    )
    parser.add_argument("--chains", type=int, metavar="N", help="number of chains (default: 4)")
    parser.add_argument("--draws", type=int, metavar="N", help="draws per chain (default: 1000)")
    parser.add_argument("--seed", type=int, metavar="N", help="makes the fit repeatable")
    parser.add_argument(
        "--per-person", action="store_true", default=None, help="add each person's estimates"
    )
    parser.add_argument("--save", metavar="FILE.nc", help="save the fit as ArviZ NetCDF")


def _add_report_option(parser: Parser) -> None:
    parser.add_argument("--report", metavar="FILE.html", help="write a self-contained page")


def _add_judge_arguments(parser: Parser) -> None:
    parser.add_argument(
        "texts", nargs="+", metavar="TEXT", help="a code such as AI1, or two or three sentences"
    )
    parser.add_argument(
        "--domain",
        metavar="NAME",
        help="use the prior for cracker, knife, lightbulb, strawberry or a domain of --priors",
    )
    parser.add_argument("--priors", metavar="RATINGS", help="a table of your own prior ratings")
    parser.add_argument(
        "--base-rate",
        type=converters.parse_number,
        metavar="P",
        help="probability of each property (default: 0.25)",
    )
    parser.add_argument(
        "--prior",
        type=converters.parse_numbers,
        metavar="P000,...,P111",
        help="weights of the eight object types",
    )
    parser.add_argument(
        "--objects", type=int, metavar="N", help="objects in a situation (default: 4)"
    )
    parser.add_argument(
        "--model",
        metavar="NAME",
        help="a model that `compare` lists (default: the paper's reasoner)",
    )
    _add_reader_options(parser)


def _add_compare_arguments(parser: Parser) -> None:
    parser.add_argument(
        "endorsements", nargs="?", help="a table of endorsements (default: Tessler's)"
    )
    parser.add_argument(
        "--priors", metavar="RATINGS", help="a table of prior ratings (default: Tessler's)"
    )
    parser.add_argument(
        "--objects", type=int, metavar="N", help="objects in a situation (default: the model's)"
    )
    _add_reader_options(parser)


def _add_strength_arguments(parser: Parser) -> None:
    _add_compare_arguments(parser)
    parser.add_argument(
        "--model", metavar="NAME", help="a model that `compare` lists (default: empirical)"
    )
    _add_report_option(parser)


def _add_ternary_arguments(parser: Parser) -> None:
    _add_trial_arguments(parser, is_source_required=False)
    parser.add_argument(
        "--rehearse",
        action="store_true",
        help="fit the shipped simulated class, in place of trials",
    )
    _add_difference_options(parser)
    _add_hierarchical_options(parser)
    _add_report_option(parser)


def _add_sdt_arguments(parser: Parser) -> None:
    _add_trial_arguments(parser)
    parser.add_argument(
        "--method", choices=["ml", "hierarchical"], default="ml", help="(default: ml)"
    )
    parser.add_argument(
        "--by", metavar="COLUMN", help="ml: also fit each study or participant alone"
    )
    _add_hierarchical_options(parser)
    _add_report_option(parser)


def _add_mpt_arguments(parser: Parser) -> None:
    parser.add_argument("tree", metavar="model", help='a model file, in EQN or "easy" format')
    parser.add_argument(
        "counts",
        metavar="data",
        help="a table of counts, or of trials with the columns tree and response",
    )
    parser.add_argument(
        "--restrict",
        action="append",
        default=[],
        metavar="TEXT",
        help="a=b, a=0.5, a<b, or a file of them",
    )
    parser.add_argument(
        "--method", choices=["ml", "latent-trait"], default="ml", help="(default: ml)"
    )
    parser.add_argument(
        "--within",
        type=converters.parse_within,
        action="append",
        metavar="NAME=A,B",
        help="latent-trait: estimate parameter A minus parameter B",
    )
    _add_difference_options(parser)
    _add_reader_options(parser)
    _add_hierarchical_options(parser)
    _add_report_option(parser)


def _add_stimuli_arguments(parser: Parser) -> None:
    parser.add_argument(
        "--participants", type=int, metavar="N", help="number of lists (default: 1)"
    )
    parser.add_argument(
        "--content", metavar="FILE", help="a table with columns category and exemplar"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="makes the lists repeatable")
    parser.add_argument(
        "--output", metavar="FILE.csv", help="where to write them (default: standard output)"
    )


def _add_power_arguments(parser: Parser) -> None:
    parser.add_argument("--effect", metavar="NAME", help="g, r, r_v, r_i or n (default: g)")
    parser.add_argument(
        "--difference",
        type=converters.parse_numbers,
        metavar="D,...",
        help="size of the effect (default: 0.2)",
    )
    parser.add_argument(
        "--people",
        type=converters.parse_integers,
        metavar="N,...",
        help="sample sizes (default: 50 to 1600)",
    )
    parser.add_argument(
        "--trials",
        type=converters.parse_integers,
        metavar="N,...",
        help="trials for each person (default: 8)",
    )
    parser.add_argument(
        "--method",
        metavar="NAME",
        help="lrt, an adjusted likelihood-ratio test (default), or bayes, the latent-trait fit",
    )
    parser.add_argument(
        "--simulations", type=int, metavar="N", help="studies per cell (default: 1000; bayes: 20)"
    )
    parser.add_argument(
        "--sd",
        type=converters.parse_number,
        help="sd of people on the probit scale (default: 0.5)",
    )
    parser.add_argument("--seed", type=int, metavar="N", help="makes the result repeatable")
    parser.add_argument("--plot", metavar="FILE.png", help="draw power against the sample size")
    parser.add_argument(
        "--dask", metavar="ADDRESS", help="run on this Dask scheduler, not in local processes"
    )


def _add_command(
    add_parser: Callable[..., Parser],
    name: str,
    run: Callable[[argparse.Namespace], Result],
    summary: str,
) -> Parser:
    """Add a command. Its parsed arguments hold `run`, its `title` and its `flags`."""
    parser = add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run, title=summary, flags=parser.flags)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def _add_fit_commands(fit_parser: Parser) -> None:
    add_parser = fit_parser.add_subparsers(metavar="MODEL", required=True).add_parser
    parser = _add_command(
        add_parser, "strength", commands.run_fit_strength, "Argument strength model"
    )
    _add_strength_arguments(parser)
    parser = _add_command(
        add_parser, "ternary", commands.run_fit_ternary, "Ternary processing tree"
    )
    _add_ternary_arguments(parser)
    parser = _add_command(add_parser, "sdt", commands.run_fit_sdt, "Signal detection model")
    _add_sdt_arguments(parser)
    parser = _add_command(add_parser, "mpt", commands.run_fit_mpt, "Multinomial processing tree")
    _add_mpt_arguments(parser)


def build_parser() -> Parser:
    """Build the parser of the whole command line."""
    root = Parser(prog="beliefbias", description="Models of belief bias in syllogistic reasoning.")
    add_parser = root.add_subparsers(metavar="COMMAND", required=True).add_parser

    summary = "Validity and strength of a syllogism"
    _add_judge_arguments(_add_command(add_parser, "judge", commands.run_judge, summary))

    _add_fit_commands(add_parser("fit", help="Fit a model: strength, ternary, sdt or mpt"))

    summary = "Compare the argument strength models"
    _add_compare_arguments(_add_command(add_parser, "compare", commands.run_compare, summary))

    summary = "Write lists of problems for the ternary task"
    _add_stimuli_arguments(_add_command(add_parser, "stimuli", commands.run_stimuli, summary))

    summary = "People and trials that a ternary study needs"
    _add_power_arguments(_add_command(add_parser, "power", commands.run_power, summary))

    summary = "Check the papers' numerical claims"
    _add_command(add_parser, "reproduce", commands.run_reproduce, summary)
    return root
