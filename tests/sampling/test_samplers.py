import numpy as np
import pymc as pm
import pytest

from beliefbias import sampling
from beliefbias.errors import InputError
from beliefbias.sampling import samplers
from beliefbias.sampling.settings import RunSettings

OBSERVATIONS = np.array([4.0, 0.0, -8.0])
needs_nutpie = pytest.mark.skipif(not samplers.HAS_NUTPIE, reason="needs nutpie")


def build_normal_model():
    """Each mean's posterior is normal, with mean observation / 2 and variance 1 / 2."""
    with pm.Model() as model:
        mean = pm.Normal("mean", shape=3)
        pm.Normal("y", mean, observed=pm.Data("observations", np.zeros(3)))
    return model


def collect_positions(sampler, settings):
    progress = []
    chains = sampler.run_chains({"observations": OBSERVATIONS}, settings, progress.append)
    return np.array([chain.positions for chain in chains]), progress


@pytest.mark.parametrize(
    "sampler_class",
    [pytest.param(samplers.NutpieSampler, marks=needs_nutpie), samplers.PyMCSampler],
)
def test_sampler_gives_the_closed_form_on_new_data_and_repeats_a_seed(sampler_class):
    sampler = sampler_class(build_normal_model())
    settings = RunSettings(chains=2, draws=1000, tune=200, seed=1, depth=3, thin=2)
    positions, progress = collect_positions(sampler, settings)
    assert positions.shape == (2, 1000, 3)
    assert positions.mean(axis=(0, 1)) == pytest.approx(OBSERVATIONS / 2, abs=0.08)
    assert positions.var(axis=(0, 1)) == pytest.approx(0.5, abs=0.08)
    assert max(progress) <= 2 * settings.iteration_count
    np.testing.assert_array_equal(collect_positions(sampler, settings)[0], positions)


@needs_nutpie
def test_draws_are_the_same_on_disk_and_on_any_number_of_threads(monkeypatch):
    sampler = samplers.NutpieSampler(build_normal_model())
    settings = {"chains": 3, "draws": 150, "tune": 50, "seed": 1, "thin": 3}
    in_memory, _ = collect_positions(sampler, RunSettings(**settings, cores=1))
    monkeypatch.setattr(samplers, "MAX_VALUES_IN_MEMORY", 0)
    on_disk, _ = collect_positions(sampler, RunSettings(**settings, cores=3))
    np.testing.assert_array_equal(on_disk, in_memory)


def test_sample_takes_any_model():
    trace = sampling.sample(build_normal_model(), chains=2, seed=1)
    summary = sampling.summarize_draws({"first": trace["posterior"]["mean"].values[..., 0]})
    expected = {"mean": 0, "sd": 0.707, "lower": -1.386, "upper": 1.386}
    assert summary.loc["first", list(expected)].to_dict() == pytest.approx(expected, abs=0.15)
    sampling.check_convergence(summary, trace)


@pytest.mark.parametrize(
    "chains, draws, message",
    [(1, 100, "chains must be"), (4, 9, "draws must be"), (4, 50_001, "at most 200,000")],
)
def test_settings_past_a_limit_are_refused(chains, draws, message):
    with pytest.raises(InputError, match=message):
        RunSettings(chains, draws, tune=10, seed=1)
