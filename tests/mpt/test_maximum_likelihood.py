"""Maximum likelihood and identifiability, against published fits, closed forms and brute force."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import xlogy
from scipy.stats import chi2

from beliefbias import mpt
from beliefbias.errors import InputError
from beliefbias.mpt import base_rate, ternary

HTM = mpt.parse_tree(
    "old hit Do\nold hit (1-Do)*g\nold miss (1-Do)*(1-g)\n"
    "new fa (1-Dn)*g\nnew cr Dn\nnew cr (1-Dn)*(1-g)"
)
COIN = mpt.parse_tree("coin heads p\ncoin tails (1-p)")
ORDER = "G1<G2<G3<G4<G5"


def build_table(tree, *rows):
    return pd.DataFrame(rows, columns=tree.labels)


@pytest.fixture
def broeder(mpt_sources):
    return mpt.read_tree(mpt_sources / "5points.2htm.model"), mpt_sources / "broeder2009.csv"


def test_broeder_estimates(broeder):
    published = [0.445031, 0.556133, 0.141101, 0.215298, 0.399848, 0.604570, 0.689551]
    assert list(mpt.fit_ml(*broeder).parameters.estimate) == pytest.approx(published, abs=2e-6)


@pytest.mark.parametrize(
    "restrictions, pooled, df, summed",
    [
        ([ORDER], 2.835736, 3, 139.1176),
        (["Dn=Do"], 6.834057, 4, 155.2634),
        ([ORDER, "Dn=Do"], 6.834057, 4, 182.5636),
    ],
)
def test_broeder_fits(broeder, restrictions, pooled, df, summed):
    fit = mpt.fit_ml(broeder[0].restrict(restrictions), broeder[1], per_person=True)
    assert fit.statistics["g2"] == pytest.approx(pooled, abs=1e-5)
    assert (fit.statistics["df"], fit.people_fit.df.sum()) == (df, 40 * df)
    assert fit.people_fit.g2.sum() == pytest.approx(summed, abs=1e-3)


def test_broeder_unrestricted_people_fit_better_than_published(broeder):
    """MPTinR's introduction gives 106.3814. A plain grid already finds a smaller sum."""
    fit = mpt.fit_ml(*broeder, per_person=True)
    grid = np.linspace(1e-9, 1 - 1e-9, 76)
    new, old, guess = np.meshgrid(grid, grid, grid, indexing="ij", sparse=True)
    hit, alarm = old + (1 - old) * guess, (1 - new) * guess
    logs = [np.log(p + 1e-300).astype("float32") for p in (hit, 1 - hit, alarm, 1 - alarm)]
    on_grid = []
    for row in pd.read_csv(broeder[1]).to_numpy("float32"):
        pairs, best = row.reshape(-1, 2), 0
        for n in row.reshape(5, 4):
            best += ((n[0] * logs[0] + n[1] * logs[1]) + (n[2] * logs[2] + n[3] * logs[3])).max(2)
        on_grid.append(2 * (xlogy(pairs, pairs / pairs.sum(1)[:, None]).sum() - best.max()))
    assert (fit.people_fit.g2.to_numpy() <= np.array(on_grid) + 1e-3).all()
    assert sum(on_grid) - 4 < fit.people_fit.g2.sum() < sum(on_grid) < 106.3814
    assert fit.statistics["g2"] == pytest.approx(2.835736, abs=1e-5)


@pytest.mark.parametrize("heads, tails", [(7, 13), (0, 1), (0, 40), (999_990, 10), (3, 3)])
def test_a_binomial_and_its_likelihood_interval(heads, tails):
    fit = mpt.fit_ml(COIN, build_table(COIN, [heads, tails]))
    p = heads / (heads + tails)

    def compute_excess(x):
        rise = xlogy(heads, p / x) + xlogy(tails, (1 - p) / (1 - x))
        return 2 * rise - chi2.ppf(0.95, 1)

    lower, upper = (
        brentq(compute_excess, 1e-12, p) if heads else 0,
        brentq(compute_excess, p + 1e-12, 1 - 1e-12),
    )
    row = fit.parameters.loc["p"]
    assert [row.estimate, row.lower, row.upper] == pytest.approx([p, lower, upper], abs=2e-6)
    assert fit.statistics["g2"] == pytest.approx(0, abs=1e-5)
    assert (row.remark == "on the boundary") == (heads == 0)


@pytest.mark.parametrize("seed", range(6))
def test_the_ternary_tree_has_a_closed_form_and_true_profile_limits(seed):
    rng = np.random.default_rng(seed)
    tree = ternary.TREE
    counts = tree.draw_counts(
        tree.compute_probabilities(rng.uniform(0.3, 0.6, 8)), 10 ** (3 + seed % 3), rng
    )
    fit = mpt.fit_ml(tree, build_table(tree, counts))
    count = dict(zip(tree.labels, counts, strict=True))
    a = count["valid_believable_no"] / count["valid_believable_dont_know"]
    b = count["invalid_believable_yes"] / count["invalid_believable_dont_know"]
    assert fit.statistics["g2"] == pytest.approx(0, abs=1e-6)
    assert fit.parameters.estimate.g_b == pytest.approx(b / (a + b), abs=1e-6)
    assert fit.parameters.estimate.n_b == pytest.approx(1 / (1 + a + b), abs=1e-6)
    for limit in fit.parameters.loc["g_u", ["lower", "upper"]]:
        fixed = mpt.fit_ml(tree.restrict(f"g_u={limit}"), build_table(tree, counts))
        assert fixed.statistics["g2"] == pytest.approx(chi2.ppf(0.95, 1), abs=0.001)


def test_information_criteria_count_the_free_parameters():
    fit = mpt.fit_ml(HTM.restrict(["Dn=Do", "g=0.5"]), build_table(HTM, [80, 20, 30, 70]))
    assert list(fit.parameters.index) == list(fit.to_dict()["parameters"]) == ["Dn"]
    assert fit.parameters.estimate.Dn == pytest.approx(0.5, abs=1e-6)
    g2 = 2 * (xlogy([80, 20, 30, 70], np.array([80, 20, 30, 70]) / [75, 25, 25, 75])).sum()
    expected = {"g2": g2, "df": 1, "p": chi2.sf(g2, 1), "aic": g2 + 2, "bic": g2 + np.log(200)}
    assert fit.statistics == pytest.approx(expected)


def test_a_violated_order_pools_its_parameters():
    tree = mpt.parse_tree("x x1 a\nx x0 (1-a)\ny y1 b\ny y0 (1-b)").restrict("a<b")
    fit = mpt.fit_ml(tree, build_table(tree, [30, 10, 20, 40]))
    assert list(fit.parameters.estimate) == pytest.approx([0.5, 0.5], abs=1e-6)
    assert set(fit.parameters.remark) == {"tied by the order"}
    assert fit.statistics["p"] == pytest.approx(chi2.sf(fit.statistics["g2"], 1))


def test_eleven_similar_names_keep_their_own_estimates():
    from beliefbias.plots import mpt as plots

    names = ["N", "Npro", "C10", *(f"C{k}" for k in range(1, 9))]
    tree = mpt.parse_tree("\n".join(f"t{p} y{p} {p}\nt{p} n{p} (1-{p})" for p in names))
    fit = mpt.fit_ml(tree, build_table(tree, [n for k in range(1, 12) for n in (k, 20 - k)]))
    truth = {name: k / 20 for k, name in enumerate(names, 1)}
    assert fit.parameters.estimate.to_dict() == pytest.approx(truth, abs=1e-6)
    ax = plots.estimates(fit)
    drawn = zip(ax.get_yticklabels(), ax.lines[0].get_xdata(), strict=True)
    assert {label.get_text(): x for label, x in drawn} == pytest.approx(truth, abs=1e-6)


def test_people_may_have_different_totals_and_zero_cells():
    fit = mpt.fit_ml(
        HTM.restrict("Dn=Do"), build_table(HTM, [9, 1, 2, 8], [30, 0, 10, 30]), per_person=True
    )
    assert list(fit.people.estimate) == pytest.approx([0.7, 2 / 3, 0.75, 1], abs=1e-5)


def test_unidentified_parameters_are_named_and_get_no_estimate():
    fit = mpt.fit_ml(HTM, build_table(HTM, [80, 20, 30, 70]))
    assert fit.parameters[["estimate", "lower", "upper"]].isna().all(axis=None)
    assert "separate Dn, Do, g" in " ".join(fit.notes()) and fit.statistics["df"] == 0


def test_what_each_design_can_separate():
    assert mpt.unidentified(ternary.TREE) == mpt.unidentified(base_rate.TREE) == []
    assert len(mpt.unidentified(ternary.TREE.restrict("n_b=n_u=0"))) == 6
    no_iu = [label for label in ternary.TREE.labels if not label.startswith("invalid_un")]
    assert mpt.unidentified(ternary.TREE, no_iu) == ["g_u", "n_u", "r_iu", "r_vu"]


def test_a_guess_that_is_never_needed_gets_no_estimate():
    fit = mpt.fit_ml(HTM.restrict("Dn=Do"), build_table(HTM, [20, 0, 0, 20]))
    assert fit.parameters.estimate.Dn == 1 and np.isnan(fit.parameters.estimate.g)


def test_impossible_counts_are_refused():
    with pytest.raises(InputError, match="miss has counts"):
        mpt.fit_ml(HTM.restrict("Do=1"), build_table(HTM, [8, 2, 3, 7]))
    with pytest.raises(InputError, match="every count is zero"):
        mpt.fit_ml(COIN, build_table(COIN, [0, 0]))


def test_pooled_ratings_match_the_reference():
    from beliefbias import datasets

    fit = mpt.fit_ml(ternary.TREE, ternary.tally_ratings(datasets.rating_counts()))
    reference = [0.7258, 0.4435, 0.2282, 0.2302, 0.1465, 0.1870, 0.3972, 0.3401]
    assert list(fit.parameters.estimate) == pytest.approx(reference, abs=6e-5)


def test_a_large_tree_gives_the_intervals_of_its_separate_parts():
    part = HTM.restrict("Dn=Do")
    whole = mpt.parse_tree(
        "\n".join(re.sub(r"\b([a-zA-Z]+)\b", rf"\g<1>{k}", str(part)) for k in range(20))
    )
    truth = np.random.default_rng(1).uniform(0.2, 0.8, 40)
    counts = mpt.simulate(whole, dict(zip(whole.parameters, truth, strict=True)), 1, 200, seed=1)
    estimates = mpt.fit_ml(whole, counts).parameters[["estimate", "lower", "upper"]]
    for k in (0, 7, 19):
        own = counts[[f"{label}{k}" for label in part.labels]].set_axis(part.labels, axis=1)
        alone = mpt.fit_ml(part, own).parameters[estimates.columns]
        assert estimates.loc[alone.index + str(k)].to_numpy() == pytest.approx(
            alone.to_numpy(), abs=1e-5
        )
