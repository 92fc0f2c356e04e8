"""A fit as one self-contained HTML page."""

import base64
import platform
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib import metadata

import jinja2

from beliefbias import hierarchical, mpt, sdt, strength
from beliefbias.files import PathLike, write_atomically
from beliefbias.plots.fits import render_figures
from beliefbias.report.columns import classify_width, list_headings
from beliefbias.report.formatting import remove_control_characters
from beliefbias.report.outline import MEANINGS_TITLE, build_outline
from beliefbias.results import FitResult, IdentifyingNote

BASE_LIBRARIES = ("beliefbias", "numpy", "scipy", "pandas")
SAMPLING_LIBRARIES = ("pymc", "nutpie", "arviz")


@dataclass(frozen=True)
class ModelDetails:
    """What follows the methods paragraph: the model's equations and the libraries that fit it."""

    equations: str = ""
    libraries: tuple[str, ...] = BASE_LIBRARIES


def _get_model_details(fit: FitResult) -> ModelDetails:
    # The hierarchical fits come last, so that no other report imports the sampling libraries.
    match fit:
        case sdt.Fit() | strength.Fit() | strength.EndorsementFit():
            return ModelDetails()
        case mpt.MLFit():
            return ModelDetails(str(fit.tree))
        case mpt.LatentFit():
            return ModelDetails(str(fit.tree), BASE_LIBRARIES + SAMPLING_LIBRARIES)
        case hierarchical.HierarchicalFit():
            return ModelDetails(libraries=BASE_LIBRARIES + SAMPLING_LIBRARIES)
    return ModelDetails()


def _anonymize_notes(notes: Sequence[str]) -> list[str]:
    """Replace each note that names a participant or their file, and count equal notes."""
    texts = [note.anonymous_text if isinstance(note, IdentifyingNote) else note for note in notes]
    result = [
        text if count == 1 else f"{text.removesuffix('.')} ({count} times)."
        for text, count in Counter(texts).items()
    ]
    if texts != list(notes):
        result.append("The command's own output names these files and participants.")
    return result


def _format_versions(libraries: tuple[str, ...]) -> str:
    versions = [f"Python {platform.python_version()}"]
    for name in libraries:
        try:
            versions.append(f"{name} {metadata.version(name)}")
        except metadata.PackageNotFoundError:  # nutpie is not installed on every Python version
            continue
    return ", ".join(versions)


def _encode_base64(data: bytes) -> str:
    return base64.b64encode(data).decode("ascii")


def _load_template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("beliefbias.report", "."),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["base64"] = _encode_base64
    environment.globals["list_headings"] = list_headings
    environment.globals["classify_width"] = classify_width
    return environment.get_template("template.html")


def write(fit: FitResult, path: PathLike, title: str = "Model fit", command: str = "") -> None:
    """Write a fit's finding, data, plots, estimates, methods and diagnostics as one HTML page.

    The page is dated. Its notes count the files and participants that were left out, without
    naming them, so that it can be shown to a class.

    Parameters
    ----------
    fit
        The result of any fit.
    path
        The output file. It is written completely or left unchanged.
    title
        The page's heading.
    command
        The command line that produced the fit, shown with the methods.

    Raises
    ------
    InputError
        If `path` cannot be written.
    """
    details = _get_model_details(fit)
    today = date.today()
    page = _load_template().render(
        title=title,
        command=remove_control_characters(command),
        date=f"{today.day} {today:%B %Y}",
        outline=build_outline(fit),
        meanings_title=MEANINGS_TITLE,
        notes=_anonymize_notes(fit.notes()),
        figures=render_figures(fit),
        methods=fit.methods(),
        versions=_format_versions(details.libraries),
        equations=details.equations,
    )
    with write_atomically(path) as temporary_path:
        # A file name that is not valid UTF-8 reaches the page as surrogates.
        temporary_path.write_text(page, encoding="utf-8", errors="replace")
