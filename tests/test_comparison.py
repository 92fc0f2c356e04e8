"""The comparison of sampled numbers and figures accepts Monte Carlo noise, and nothing else."""

import arviz as az
import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
import seaborn as sns
from comparison import OutputError, SampledNumber, compare_numbers, compare_values, split_outputs

from beliefbias import book

DRAW_COUNT = 4000
QUANTILE_ERROR = 1.8 / np.sqrt(DRAW_COUNT)  # of a standard normal's 10% and 90% quantiles


@pytest.fixture
def capture(monkeypatch):
    """Return a function that calls a display function, and returns its parsed outputs."""
    outputs = []

    def store_output(data, metadata, raw):
        outputs.append(nbformat.v4.new_output("display_data", data, metadata=metadata or {}))

    def capture_outputs(display_function, *args, **kwargs):
        outputs.clear()
        display_function(*args, **kwargs)
        return split_outputs(outputs)

    monkeypatch.setattr(book, "display", store_output)
    monkeypatch.setattr(book.style, "render_png", lambda figure: plt.close(figure) or b"")
    return capture_outputs


@pytest.mark.parametrize(
    ("fmt", "log", "stored", "rerun", "message"),
    [
        (".3f", False, (0.271, 0.0003), (0.460, 0.05), "differs from stored"),
        (".3f", False, (0.271, 0.0003), (0.274, 0.0003), "differs from stored"),
        (".3f", False, (0.271, 0.0003), (0.271, 0.001), "noisier"),
        (".3f", False, (0.271, 0.002), (0.271, 0.002), "above the limit"),
        (".0%", False, (0.51, 0.025), (0.51, 0.025), "above the limit"),
        (".1f", False, (0.51, 0.025), (0.51, 0.025), "above the limit"),
        (".0%", False, (0.51, 0.005), (0.55, 0.005), "differs from stored"),
        (".2g", True, (1900.0, 0.1), (1900.0, 0.1), "above the limit"),
        (".1g", True, (1900.0, 0.1), (900.0, 0.1), "differs from stored"),
        (".1g", True, (1900.0, 0.3), (1900.0, 0.3), "above the limit"),
    ],
)
def test_number_fails(capture, fmt, log, stored, rerun, message):
    stored_outputs = capture(book.quote, "x", stored[0], fmt, stored[1], log=log)
    rerun_outputs = capture(book.quote, "x", rerun[0], fmt, rerun[1], log=log)
    with pytest.raises(OutputError, match=message):
        compare_values(rerun_outputs, stored_outputs)


@pytest.mark.parametrize(
    ("fmt", "log", "stored", "rerun"),
    [
        (".3f", False, (0.271, 0.0003), (0.2725, 0.0006)),
        (".2f", False, (0.0, 0.0), (0.001, 0.0006)),
        (".1g", True, (1900.0, 0.1), (2900.0, 0.1)),
        (".2g", True, (0.144, 0.02), (0.15, 0.02)),
    ],
)
def test_number_passes(capture, fmt, log, stored, rerun):
    stored_outputs = capture(book.quote, "x", stored[0], fmt, stored[1], log=log)
    rerun_outputs = capture(book.quote, "x", rerun[0], fmt, rerun[1], log=log)
    compare_values(rerun_outputs, stored_outputs)


def test_false_failures_are_rare_with_estimated_errors():
    """Of 200 runs of 300 numbers, each with an error estimated from 100 batches, none fails."""
    rng = np.random.default_rng(1)
    shape = (200 * 300, 2)
    values = rng.normal(0.5, 0.004, shape)
    errors = 0.004 * np.sqrt(rng.chisquare(99, shape) / 99)
    for value_pair, error_pair in zip(values.tolist(), errors.tolist(), strict=True):
        rerun = SampledNumber("0.50", value_pair[0], error_pair[0], is_log=False)
        stored = SampledNumber("0.50", value_pair[1], error_pair[1], is_log=False)
        compare_numbers(rerun, stored)


EXACT_PLOTS = {
    "line": lambda axes, value: axes.plot([0, 1, 2], [0, value, 1]),
    "long line": lambda axes, value: axes.plot(np.r_[np.zeros(500), value, np.ones(500)]),
    "scatter": lambda axes, value: axes.scatter([0, value, 1], [0, 1, 2]),
    "scatter colours": lambda axes, value: axes.scatter([0, 1, 2], [0, 1, 2], c=[0, value, 1]),
    "bar": lambda axes, value: axes.bar(["a", "b"], [value, 1]),
    "error bar": lambda axes, value: axes.errorbar([0, 1], [0, 0], [value, 1]),
    "interval": lambda axes, value: axes.hlines([0, 1], 0, [value, 1]),
    "band": lambda axes, value: axes.fill_between([0, 1], 0, [value, 1]),
    "reference line": lambda axes, value: axes.axhline(value),
    "span": lambda axes, value: axes.axvspan(0, value),
    "circle": lambda axes, value: axes.add_patch(plt.Circle((0, 0), value)),
    "image": lambda axes, value: axes.figure.colorbar(axes.imshow([[0, value], [1, 0]])),
    "heatmap": lambda axes, value: sns.heatmap([[0, value], [1, 0]], ax=axes),
    "contour": lambda axes, value: axes.contour([[0, value], [1, 2]], levels=[0.3]),
    "logarithmic axis": lambda axes, value: axes.semilogy([1e-3, value / 100, 1e3]),
    "inset": lambda axes, value: axes.inset_axes((0, 0, 0.5, 0.5)).plot([0, value, 1]),
    "limits": lambda axes, value: axes.set_xlim(0, value),
    "text position": lambda axes, value: axes.text(value, 0, "a"),
    "arrow": lambda axes, value: axes.annotate("a", (value, 0), (0, 0), arrowprops={}),
    "text": lambda axes, value: axes.text(0, 0, f"{value:.2f}"),
    "title": lambda axes, value: axes.set_title(f"{value:.2f}", loc="left"),
    "figure title": lambda axes, value: axes.figure.suptitle(f"{value:.2f}"),
    "axis label": lambda axes, value: axes.set_ylabel(f"{value:.2f}"),
    "tick label": lambda axes, value: axes.set_xticks([0], [f"{value:.2f}"]),
    "legend": lambda axes, value: axes.legend(axes.plot([0, 1]), [f"{value:.2f}"]),
    "colour": lambda axes, value: axes.plot([0, 1], color=(round(value, 2), 0, 0)),
}


@pytest.mark.parametrize("name", EXACT_PLOTS)
def test_exact_figure_matches_to_rounding(capture, name):
    def capture_figure(value):
        _, axes = plt.subplots()
        EXACT_PLOTS[name](axes, value)
        return capture(book.figure, axes, "caption", "alt")

    stored = capture_figure(0.53)
    compare_values(capture_figure(0.53 + 1e-9), stored)
    with pytest.raises(OutputError, match="figure"):
        compare_values(capture_figure(0.55), stored)


def plot_with_arviz(plot_function, draws):
    trace = az.from_dict({"posterior": {"theta": draws.reshape(4, -1)}})
    return plot_function(trace, backend="matplotlib").get_viz("figure")


DENSITY = {"x_error": QUANTILE_ERROR, "compare": "density"}
SAMPLED_PLOTS = {
    "seaborn density": (sns.kdeplot, DENSITY),
    "filled density": (lambda draws: sns.kdeplot(draws, fill=True), DENSITY),
    "histogram": (sns.histplot, DENSITY),
    "ArviZ density": (
        lambda draws: plot_with_arviz(az.plot_dist, draws),
        {"x_error": 0.035, "compare": "density"},
    ),
    "ArviZ trace": (
        lambda draws: plot_with_arviz(az.plot_trace, draws),
        {"y_error": 2 * QUANTILE_ERROR, "compare": "draws"},
    ),
    "ArviZ forest": (
        lambda draws: plot_with_arviz(az.plot_forest, draws),
        {"x_error": [0, 0.035]},  # the first panel holds the labels
    ),
    "cloud": (
        lambda draws: sns.scatterplot(x=draws, y=draws[::-1]),
        {"x_error": QUANTILE_ERROR, "y_error": QUANTILE_ERROR, "compare": "draws"},
    ),
}


@pytest.mark.parametrize("name", SAMPLED_PLOTS)
def test_sampled_figure_matches_within_error(capture, name):
    plot_function, options = SAMPLED_PLOTS[name]

    def capture_figure(seed, mean=0.0, sd=1.0):
        draws = np.random.default_rng(seed).normal(mean, sd, DRAW_COUNT)
        return capture(book.figure, plot_function(draws), "caption", "alt", **options)

    stored = capture_figure(seed=0)
    for seed in (1, 2, 3):
        compare_values(capture_figure(seed), stored)
    for change in ({"mean": 0.5}, {"sd": 1.5}):
        with pytest.raises(OutputError, match="differs from stored"):
            compare_values(capture_figure(seed=1, **change), stored)


@pytest.mark.parametrize(
    ("stored_error", "rerun_error", "message"),
    [(0.001, 0.01, "noisier"), (0.05, 0.05, "above the limit")],
)
def test_figure_error_is_bounded(capture, stored_error, rerun_error, message):
    def capture_figure(error):
        axes = sns.lineplot(x=[0, 1], y=[0, 1])
        return capture(book.figure, axes, "caption", "alt", y_error=error)

    with pytest.raises(OutputError, match=message):
        compare_values(capture_figure(rerun_error), capture_figure(stored_error))


def test_each_panel_has_its_own_error(capture):
    def capture_figure(left_value, right_value):
        _, panels = plt.subplots(1, 2)
        panels[0].plot([0, left_value, 1])
        panels[1].plot([0, right_value, 1])
        return capture(book.figure, panels, "caption", "alt", y_error=[0, 0.01])

    stored = capture_figure(0.5, 0.5)
    compare_values(capture_figure(0.5, 0.52), stored)
    with pytest.raises(OutputError, match="panel 0"):
        compare_values(capture_figure(0.52, 0.5), stored)
