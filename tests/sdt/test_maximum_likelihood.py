"""Signal detection fits, against reference values, closed forms and resampling."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.integrate import trapezoid

from beliefbias import datasets, sdt
from beliefbias.errors import InputError

CRITERIA = np.array([-1.0, -0.4, 0.1, 0.6, 1.3])


@pytest.fixture(scope="module")
def studies():
    return sdt.fit_counts(datasets.rating_counts(), by="study")


@pytest.mark.parametrize(
    ("belief", "expected", "g2"),
    [
        ("believable", [0.6486, 1.0015, 0.6481, 0.6766], 85.818),
        ("unbelievable", [0.7351, 1.2099, 0.6623, 0.6802], 110.750),
    ],
)
def test_pooled_fit_gives_the_reference_values(studies, belief, expected, g2):
    fit = studies.to_dict()[belief]
    assert [fit[k] for k in ("mu", "sigma", "d_a", "a_z")] == pytest.approx(expected, abs=5e-5)
    assert (fit["g2"], fit["df"]) == (pytest.approx(g2, abs=5e-4), 3)


def test_trials_give_the_same_fit_as_their_counts(sources, studies):
    fit = sdt.fit(datasets.trippas_trials(), by="study")
    estimates = ["mu", "sigma", "d_a", "a_z", "g2", "df", *fit.criteria]
    pd.testing.assert_frame_equal(fit.pooled[estimates], studies.pooled[estimates])
    np.testing.assert_allclose(fit.differences.loc["mean"], studies.differences.loc["mean"])


def test_mean_difference_has_a_t_interval(studies):
    interval = stats.ttest_1samp(studies.units["difference"], 0).confidence_interval()
    assert list(studies.differences.loc["mean", ["lower", "upper"]]) == pytest.approx(interval)


@pytest.mark.parametrize("seed", range(8))
def test_expected_counts_return_their_parameters_and_area(seed):
    rng = np.random.default_rng(seed)
    mu, sigma = rng.uniform(-1, 2.5), rng.uniform(0.5, 2)
    edges = [-np.inf, *CRITERIA, np.inf]
    counts = 1000 * np.diff([stats.norm.cdf(edges), stats.norm.cdf(edges, mu, sigma)])
    fit = sdt.fit_curve(counts).collect_estimates()
    estimates = [fit[k] for k in ("mu", "sigma", "c1", "c2", "c3", "c4", "c5", "g2")]
    assert estimates == pytest.approx([mu, sigma, *CRITERIA, 0], abs=1e-4)
    criteria = np.linspace(15, -15, 20001)
    area = trapezoid(stats.norm.sf(criteria, mu, sigma), stats.norm.sf(criteria))
    assert fit["a_z"] == pytest.approx(area, abs=1e-5)


def test_standard_errors_match_the_spread_of_repeated_samples():
    rng, p = np.random.default_rng(1), sdt.compute_probabilities(0.9, 1.4, CRITERIA)
    fits = pd.DataFrame(
        [sdt.fit_curve(rng.multinomial([300, 600], p)).collect_estimates() for _ in range(300)]
    )
    for name in ("d_a", "a_z"):
        assert fits[f"{name}_se"].mean() == pytest.approx(fits[name].std(), rel=0.1)


def test_unused_ratings_cost_degrees_of_freedom_only():
    spread = sdt.fit_curve(np.array([[30, 0, 20, 10, 0, 5], [8, 0, 15, 20, 0, 22]]))
    packed = sdt.fit_curve(np.array([[0, 30, 20, 10, 5, 0], [0, 8, 15, 20, 22, 0]]))
    assert spread.df == 1 and spread.criteria[0] == spread.criteria[1]
    assert spread.d_a == pytest.approx(packed.d_a)


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        ([[5, 4, 3, 0, 0, 0], [0, 0, 0, 3, 4, 5]], "overlap too little"),
        ([[5, 4, 3, 2, 0, 0], [0, 0, 0, 3, 4, 5]], "overlap too little"),
        ([[5, 4, 3, 2, 1, 0], [3, 0, 0, 0, 0, 9]], "overlap too little"),
        ([[9, 0, 0, 0, 0, 2], [3, 0, 0, 0, 0, 9]], "fewer than three"),
        ([[5, 4, 3, 2, 1, 1], [0, 0, 0, 0, 0, 0]], "no ratings of valid"),
    ],
)
def test_counts_with_no_finite_estimate_are_explained(counts, reason):
    with pytest.raises(InputError, match=reason):
        sdt.fit_curve(np.array(counts))


def test_a_unit_without_an_estimate_is_named_and_left_blank():
    counts = datasets.rating_counts()
    counts = counts[(counts.study != 3) | (counts.validity == "valid")]
    fit = sdt.fit_counts(counts, by="study")
    assert list(fit.units.index[fit.units["difference"].isna()]) == [3]
    assert "study '3'" in fit.notes()[0] and "no ratings of invalid" in fit.notes()[0]


def simulate_trials(rating_count, people=30, sd=0.6):
    """Each person has a bias, and one accuracy for both believabilities."""
    rng = np.random.default_rng(0)
    levels = [range(people), sdt.BELIEFS, sdt.VALIDITIES, range(40)]
    names = ["participant", "believability", "validity", "trial"]
    trials = pd.MultiIndex.from_product(levels, names=names).to_frame(index=False)
    bias, accuracy = rng.normal([[0], [1]], sd, (2, people))[:, trials.participant]
    signal = rng.normal(bias + accuracy * (trials.validity == "valid"))
    return trials.assign(response=1 + np.digitize(signal, np.linspace(-0.5, 1.5, rating_count - 1)))


@pytest.mark.parametrize("rating_count", [3, 4, 7, 11])
def test_any_number_of_ratings(rating_count):
    fit = sdt.fit(simulate_trials(rating_count, sd=0), scale=(1, rating_count))
    expected_criteria = np.linspace(-0.5, 1.5, rating_count - 1)
    np.testing.assert_allclose(fit.criteria, [expected_criteria] * 2, atol=0.15)
    assert list(fit.pooled.df) == [rating_count - 3] * 2


def test_standard_errors_match_a_jackknife_over_people():
    trials = simulate_trials(6)
    counts = pd.crosstab(
        [trials.participant, trials.believability, trials.validity], trials.response
    )
    counts = counts.to_numpy().reshape(30, 2, 2, 6)
    remainders = counts.sum(axis=0) - counts
    d_a = np.array([[sdt.fit_curve(curve).d_a for curve in pair] for pair in remainders])
    fit = sdt.fit(trials)
    assert list(fit.pooled.d_a_se) == pytest.approx(np.sqrt(29) * d_a.std(axis=0), rel=0.05)
    difference_error = np.sqrt(29) * np.diff(d_a).std()
    assert fit.differences.se["pooled"] == pytest.approx(difference_error, rel=0.15)
    # People's accuracy cancels in the difference.
    assert fit.differences.se["pooled"] < 0.7 * np.hypot(*fit.pooled.d_a_se)
    assert fit.to_dict()["heterogeneity"]["p"] < 1e-6
