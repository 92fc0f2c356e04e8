"""What the figures of coefficients, conditions and contrasts plot."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
import samples
from scipy.special import ndtr

from beliefbias import mpt
from beliefbias.errors import InputError
from beliefbias.plots import effects

SAVED_FIT = Path(__file__).parents[1] / "saved/format-1.nc"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def fit():
    tree = mpt.parse_tree(samples.MODEL).restrict("Dn=Do")
    trials = samples.build_tree_trials().replace({"tool": r"tool $\oops{$"})
    formula = "Dn ~ age + kind + (1|participant) + (1|word)"
    return mpt.fit_latent(tree, trials, formula=formula, test=(), seed=1)


def get_row_labels(ax):
    ax.figure.canvas.draw()  # fails if a label is read as mathematics
    return [label.get_text() for label in ax.get_yticklabels()]


def test_coefficients_are_the_slopes(fit):
    ax = effects.plot_coefficients(fit)
    assert get_row_labels(ax) == ["Dn:age", r"Dn:kind[tool \$\oops{\$]"]
    assert ax.lines[-1].get_xdata()[0] == pytest.approx(fit.get_draws("Dn:age").mean())


def test_conditions_follow_the_coefficients_in_the_units_of_the_data(fit):
    age_ax, kind_ax = effects.plot_conditions(fit).axes
    kind_ax.figure.canvas.draw()
    ages = samples.build_tree_trials()["age"]
    intercept, slope, kind = map(fit.get_draws, fit.coefficients.filter(like="Dn:", axis=0).index)
    oldest = intercept + slope * (ages.max() - ages.mean()) / ages.std()
    expected = [ages.max(), np.mean([ndtr(oldest - kind), ndtr(oldest + kind)])]
    assert age_ax.lines[0].get_xydata()[-1] == pytest.approx(expected)
    expected = [ndtr(intercept - kind).mean(), ndtr(intercept + kind).mean()]
    assert kind_ax.lines[0].get_ydata() == pytest.approx(expected)


def test_a_contrast_names_its_direction():
    ax = effects.plot_contrasts(mpt.load(SAVED_FIT))
    assert get_row_labels(ax) == ["D1 - D2"]
    assert ax.lines[-1].get_xdata()[0] == pytest.approx(0.3077, abs=1e-4)  # from format-1.json


def test_conditions_need_a_predictor():
    with pytest.raises(InputError, match="fit has no predictor"):
        effects.plot_conditions(mpt.load(SAVED_FIT))
