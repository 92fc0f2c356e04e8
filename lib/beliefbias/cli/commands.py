"""Each command's call of the package. Imports are deferred, so that `--help` starts quickly."""

from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from beliefbias.errors import InputError

if TYPE_CHECKING:
    from beliefbias.results import FitResult, Result

READER_OPTIONS = ("columns", "labels", "sheet")
TRIAL_OPTIONS = (*READER_OPTIONS, "min_seconds", "scale")
STRENGTH_OPTIONS = (*READER_OPTIONS, "endorsements", "priors", "objects", "model")
JUDGE_OPTIONS = (*READER_OPTIONS, "domain", "base_rate", "prior", "priors", "objects", "model")
HIERARCHICAL_OPTIONS = ("formula", "prior", "loo", "chains", "draws", "seed")
DIFFERENCE_OPTIONS = ("delta_sd", "group")
POWER_OPTIONS = ("effect", "difference", "people", "trials", "method", "simulations", "sd", "seed")
DASK_TIMEOUT_SECONDS = 10


def get_given_options(args: Namespace, *names: str) -> dict[str, Any]:
    """Return those of the named options that the user gave, as keyword arguments."""
    values = vars(args)
    return {name: values[name] for name in names if values.get(name) is not None}


def run_judge(args: Namespace) -> Result:
    from beliefbias import strength

    return strength.judge(*args.texts, **get_given_options(args, *JUDGE_OPTIONS))


def run_fit_strength(args: Namespace) -> FitResult:
    from beliefbias import strength

    return strength.fit(**get_given_options(args, *STRENGTH_OPTIONS))


def run_compare(args: Namespace) -> Result:
    from beliefbias import strength

    return strength.compare(**get_given_options(args, *STRENGTH_OPTIONS), progress=True)


def _collect_named_values[T](flag: str, pairs: list[tuple[str, T]] | None) -> dict[str, T]:
    values: dict[str, T] = {}
    for name, value in pairs or []:
        if name in values:
            raise InputError(f"Each {flag} needs a name of its own, got {name!r} twice.")
        values[name] = value
    return values


def _collect_hierarchical_options(args: Namespace) -> dict[str, Any]:
    options = get_given_options(args, *HIERARCHICAL_OPTIONS, *DIFFERENCE_OPTIONS, "per_person")
    options["prior"] = _collect_named_values("--prior", args.prior)
    if "delta_sd" in options and "delta" in options["prior"]:
        raise InputError("--delta-sd and --prior delta=SPEC set the same prior. Give only one.")
    return options | {"progress": True}


def _reject_options(args: Namespace, names: Sequence[str], required_method: str) -> None:
    """Raise InputError if the user gave an option that the selected method would ignore."""
    if options := get_given_options(args, *names):
        flags = ", ".join(args.flags[name] for name in options)
        verb = "Add" if args.method == "ml" else "Use"
        raise InputError(
            f"--method {args.method} does not take {flags}. {verb} --method {required_method}."
        )


def run_fit_ternary(args: Namespace) -> FitResult:
    from beliefbias import datasets
    from beliefbias.mpt import answer_rates, ternary

    if args.rehearse == (args.source is not None):
        raise InputError("fit ternary needs either trials (a table or a directory) or --rehearse.")
    source = datasets.load("simulated_class") if args.rehearse else args.source
    options = get_given_options(args, *TRIAL_OPTIONS) | _collect_hierarchical_options(args)
    try:
        return ternary.fit(source, **options)
    except answer_rates.UnidentifiedError as error:
        return error.rates


def run_fit_sdt(args: Namespace) -> FitResult:
    from beliefbias import sdt

    options = get_given_options(args, *TRIAL_OPTIONS)
    if args.method == "ml":
        _reject_options(args, [*HIERARCHICAL_OPTIONS, "per_person", "save"], "hierarchical")
        return sdt.fit(args.source, by=args.by, **options)
    _reject_options(args, ["by"], "ml")
    return sdt.fit_hierarchical(args.source, **options, **_collect_hierarchical_options(args))


def run_fit_mpt(args: Namespace) -> FitResult:
    from beliefbias import mpt

    tree = mpt.read_tree(args.tree).restrict(args.restrict)
    options = get_given_options(args, *READER_OPTIONS, "per_person")
    if args.method == "ml":
        unused_names = [*HIERARCHICAL_OPTIONS, *DIFFERENCE_OPTIONS, "within", "save"]
        _reject_options(args, unused_names, "latent-trait")
        return mpt.fit_ml(tree, args.counts, **options)
    within = _collect_named_values("--within", args.within)
    if args.delta_sd is not None and not within and args.group is None:
        raise InputError(
            "--delta-sd is the prior of a difference, so it needs --within or --group."
        )
    options |= _collect_hierarchical_options(args)
    return mpt.fit_latent(tree, args.counts, within=within, **options)


def run_stimuli(args: Namespace) -> Result:
    from beliefbias.cli.stimulus_lists import StimulusLists
    from beliefbias.design import stimuli

    trials = stimuli.make(**get_given_options(args, "participants", "content", "seed"))
    content_notes = [stimuli.NOTE] if args.content is None else []
    return StimulusLists(trials, content_notes)


def run_power(args: Namespace) -> Result:
    from beliefbias.design.power import power

    options = get_given_options(args, *POWER_OPTIONS)
    if args.dask is None:
        return power(**options, progress=True)
    try:
        from distributed import Client

        client = Client(args.dask, timeout=DASK_TIMEOUT_SECONDS)
    except (ImportError, OSError, ValueError) as error:
        cause = str(error).rstrip(".")
        raise InputError(
            f"--dask {args.dask}: {cause}. It needs the dask extra and a running scheduler."
        ) from None
    with client:
        return power(**options, executor=client.get_executor(), progress=True)


def run_reproduce(_args: Namespace) -> Result:
    from beliefbias import claims

    return claims.reproduce()
