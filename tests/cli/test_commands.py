"""Each command's result, and its handling of invalid and degenerate data."""

import re
from pathlib import Path

import pandas as pd
import pytest
import samples

from beliefbias import claims, cli, mpt, sdt, strength
from beliefbias.design import stimuli
from beliefbias.design.power import power
from beliefbias.mpt import ternary


def read_restricted_tree():
    return mpt.read_tree("model.eqn").restrict("Dn=Do")


def get_nested_value(document, path):
    for key in path.split("."):
        document = document[key]
    return document


@pytest.mark.parametrize(
    ("command", "call_function", "documented_keys"),
    [
        (
            "judge AI1 --domain knife",
            lambda: strength.judge("AI1", domain="knife"),
            "syllogism valid strength.A strength.E strength.I strength.O",
        ),
        ("fit strength", lambda: strength.fit(), "r log_evidence parameters.phi.mean"),
        (
            "fit sdt ratings.csv --by study",
            lambda: sdt.fit("ratings.csv", by="study"),
            "believable.d_a believable.a_z unbelievable.g2 differences units",
        ),
        (
            "fit mpt model.eqn counts.csv --restrict Dn=Do --per-person",
            lambda: mpt.fit_ml(read_restricted_tree(), "counts.csv", per_person=True),
            "g2 df aic bic parameters.g.estimate people.p00.parameters.g.lower",
        ),
        (
            "power --people 20 --simulations 10 --seed 1",
            lambda: power(people=20, simulations=10, seed=1),
            "cells needed",
        ),
        ("reproduce", lambda: claims.reproduce(), "claims"),
    ],
    ids=["judge", "strength", "sdt", "ml", "power", "reproduce"],
)
def test_json_equals_to_dict(run_json, command, call_function, documented_keys):
    document = run_json(command)
    assert document == call_function().to_dict()
    for path in ["notes", *documented_keys.split()]:
        assert get_nested_value(document, path) is not None


def test_json_of_compare_equals_to_dict(run_json):
    endorsements = samples.build_endorsements(["knife"]).query("syllogism in ['AI1', 'EA3']")
    endorsements.to_csv("small.csv", index=False)
    document = run_json("compare small.csv --objects 3")
    assert document == strength.compare("small.csv", objects=3).to_dict()
    assert document["models"]["empirical"].keys() >= {"r", "r_held_out", "log_evidence"}


def test_json_of_stimuli_holds_the_table(run_json):
    expected = {"notes": [stimuli.NOTE], "trials": stimuli.make(2, seed=1).to_dict("records")}
    assert run_json("stimuli --participants 2 --seed 1") == expected


@pytest.mark.parametrize(
    ("command", "call_function", "difference"),
    [
        (
            "fit ternary trials.csv",
            lambda: ternary.fit("trials.csv", seed=1, per_person=True),
            "g",
        ),
        (
            "fit mpt model.eqn counts.csv --restrict Dn=Do --method latent-trait --group group",
            lambda: mpt.fit_latent(
                read_restricted_tree(), "counts.csv", group="group", seed=1, per_person=True
            ),
            "g[young - old]",
        ),
    ],
    ids=["ternary", "latent-trait"],
)
def test_json_of_a_sampled_fit_equals_to_dict(run_json, command, call_function, difference):
    document = run_json(f"{command} --seed 1 --per-person")
    expected = call_function().to_dict()
    assert document.pop("cpu_seconds").keys() == expected.pop("cpu_seconds").keys() >= {"sampling"}
    assert document == expected
    summary = document["parameters"][f"delta_{difference}"]
    assert summary.keys() >= {"mean", "sd", "mcse", "ess_bulk", "r_hat"}
    assert document["bayes_factors"][difference].keys() >= {"bf10", "log_error", "is_bound"}
    assert document["checks"].keys() >= {"t1", "t2"}
    assert len(document["people"]) == document["participants"]


@pytest.mark.parametrize(
    "command",
    [
        "judge AI1",
        "fit strength",
        "fit sdt ratings.csv --by participant",
        "fit mpt model.eqn counts.csv",
    ],
)
def test_text_shows_no_python_repr(capsys, command):
    assert cli.main(command.split()) == 0
    text = capsys.readouterr().out
    assert re.search(r"\d\.\d{3}\b", text)
    assert not re.search(r"\bnan\b|\bNone\b|np\.|dtype|<NA>", text)


def test_each_column_option_goes_to_the_table_that_needs_it(run_json):
    priors = samples.build_priors().rename(columns={"participant": "subj"})
    priors.to_csv("p.csv", index=False)
    endorsements = samples.build_endorsements().rename(
        columns={"syllogism": "form", "domain": "item"}
    )
    endorsements.to_csv("e.csv", index=False)
    options = "--column subj=participant --column form=syllogism --column item=domain"
    expected = run_json("fit strength endorsements.csv --priors priors.csv")["r"]
    assert run_json(f"fit strength e.csv --priors p.csv {options}")["r"] == expected


@pytest.mark.parametrize(("scale", "offset", "sign"), [("0,5", -1, 1), ("6,1", 7, -1)])
def test_scale_restores_recoded_ratings(run_json, scale, offset, sign):
    ratings = pd.read_csv("ratings.csv")
    ratings["response"] = offset + sign * ratings["response"]
    ratings.to_csv("recoded.csv", index=False)
    expected = run_json("fit sdt ratings.csv")["believable"]
    assert run_json(f"fit sdt recoded.csv --scale {scale}")["believable"] == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("fit sdt absent.csv", "absent.csv: cannot be read"),
        ("fit sdt counts.csv", "counts.csv, row 1: no column 'validity'"),
        ("fit sdt trials.csv", "needs ratings from 1 to 6"),
        ("fit sdt ratings.csv --by lab", "no column 'lab'"),
        ("fit sdt ratings.csv --label 1=maybe", "Label '1' cannot mean 'maybe'"),
        ("fit sdt ratings.csv --min-seconds 2", "no column 'rt_ms'"),
        ("fit ternary trials.csv --chains 0", "chains must be"),
        ("fit ternary trials.csv --group lab", "no column 'lab'"),
        ("fit ternary trials.csv --formula agee+(1|participant)", "no column 'agee'"),
        ("fit ternary trials.csv --formula print(1)", "the only function is C(column)"),
        ("fit ternary trials.csv --prior slop=normal(0,1)", "no prior named 'slop'"),
        ("fit mpt model.eqn counts.csv --label h=Hit", "is a count table"),
        ("fit mpt counts.csv model.eqn", "counts.csv, line"),
        (
            "fit mpt model.eqn counts.csv --restrict Dx=Do",
            "'Dx' is neither a number nor a parameter",
        ),
        ("fit strength --model oracle", "got 'oracle'"),
        ("judge AI1 --domain knife --base-rate 0.3", "only one of"),
        ("judge AI1 --objects 1000000000", "objects must be"),
        ("judge AI1 --prior 1,2", "prior must"),
    ],
)
def test_invalid_input_exits_2_with_its_cause(run_failing, command, expected):
    assert expected in run_failing(command)


def test_an_unconverged_fit_gives_no_estimates_and_no_files(run_failing, working_directory):
    options = "--draws 12 --chains 2 --seed 1 --json --report fit.html --save fit.nc"
    message = run_failing(f"fit ternary trials.csv {options}", expected_status=3)
    assert "did not converge" in message
    assert not list(working_directory.glob("fit.*"))


def test_power_draws_its_plot(run_json):
    command = "power --difference 0.3 --people 20,400 --simulations 50 --seed 1 --plot power.png"
    cells = run_json(command)["cells"]
    assert cells[-1]["power"] > 0.9 > cells[-2]["power"]
    assert Path("power.png").read_bytes().startswith(b"\x89PNG")


def test_power_is_the_same_on_a_dask_cluster(run_json):
    distributed = pytest.importorskip("distributed")
    command = "power --people 20 --simulations 20 --seed 1"
    with distributed.LocalCluster(
        host="127.0.0.1", protocol="tcp://", n_workers=1, processes=False, dashboard_address=None
    ) as cluster:
        assert run_json(f"{command} --dask {cluster.scheduler_address}") == run_json(command)


def test_stimuli_are_csv_and_hold_no_formula(capsys):
    content = pd.read_csv("content.csv").assign(category=[f"=1+{i}" for i in range(8)])
    content.to_csv("content.csv", index=False)
    argv = ["stimuli", "--participants", "2", "--seed", "5", "--content", "content.csv"]
    assert cli.main(argv) == 0
    assert cli.main([*argv, "--output", "lists.csv"]) == 0
    assert capsys.readouterr().out == Path("lists.csv").read_text(encoding="utf-8-sig")
    lists = pd.read_csv("lists.csv", dtype=str)
    assert len(lists) == 16
    assert not lists.map(lambda cell: cell.startswith("=")).any(axis=None)


def write_degenerate_trials(kind, ratings=False):
    trials = samples.build_trials(repeats=8, ratings=ratings)
    is_valid = trials["validity"] == "valid"
    is_believable = trials["believability"] == "believable"
    correct_responses = {True: 6, False: 1} if ratings else {True: "yes", False: "no"}
    variants = {
        "one participant": trials[trials["participant"] == "p00"],
        "never unsure": trials[~trials["response"].isin(["dont_know", 3, 4])],
        "always correct": trials.assign(response=is_valid.map(correct_responses)),
        "missing condition": trials[is_valid | is_believable],
    }
    variants[kind].to_csv("degenerate.csv", index=False)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("always correct", "fewer than three"), ("missing condition", "no ratings of invalid")],
)
def test_sdt_explains_data_that_determine_no_curve(run_failing, kind, expected):
    write_degenerate_trials(kind, ratings=True)
    assert expected in run_failing("fit sdt degenerate.csv --scale 1,6")


@pytest.mark.parametrize("kind", ["one participant", "never unsure"])
def test_sdt_fits_sparse_data(run_json, kind):
    write_degenerate_trials(kind, ratings=True)
    curve = run_json("fit sdt degenerate.csv --scale 1,6")["believable"]
    assert abs(curve["d_a"] - 1) < 3 * curve["d_a_se"]  # the simulated d_a is 1


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("one participant", "only one participant"),
        ("missing condition", "no answers in invalid_unbelievable"),
    ],
)
def test_ternary_explains_degenerate_data(run_failing, kind, expected):
    write_degenerate_trials(kind)
    assert expected in run_failing("fit ternary degenerate.csv")


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("never unsure", "Nobody answered “I don't know”"), ("always correct", "answer was correct")],
)
def test_ternary_without_dont_know_reports_rates_and_no_estimates(run_json, kind, expected):
    write_degenerate_trials(kind)
    document = run_json("fit ternary degenerate.csv --report class.html --save class.nc")
    assert document.keys() == {"notes", "finding", "participants", "trials", "rates"}
    assert expected in document["finding"]
    trials = pd.read_csv("degenerate.csv").eval("is_yes = response == 'yes'")
    rates = trials.groupby(["validity", "believability"])["is_yes"].mean()
    for cell, rate in rates.items():
        assert document["rates"][", ".join(cell)]["yes"] == pytest.approx(rate)
    believable_rate = trials.groupby("believability")["is_yes"].mean()["believable"]
    assert f"{believable_rate:.0%} of the believable" in Path("class.html").read_text("utf-8")
    assert not Path("class.nc").exists()
    with pytest.raises(mpt.answer_rates.UnidentifiedError) as error_info:
        ternary.fit("degenerate.csv")
    assert error_info.value.rates.to_dict() == document


def test_rehearsal_is_labelled_as_simulated(run_json):
    document = run_json("fit ternary --rehearse --min-seconds 2 --seed 1")
    assert document["finding"].startswith("Simulated data. ")
    assert document["participants"] == 29


def test_maximum_likelihood_gives_trials_the_result_of_their_counts(run_json):
    trials = samples.build_tree_trials()
    counts = pd.crosstab(trials["participant"], trials["response"])
    counts.to_csv("summed.csv")
    trials.replace({"Hit": "h"}).to_csv("coded.csv", index=False)
    expected = run_json("fit mpt model.eqn summed.csv --restrict Dn=Do")
    document = run_json("fit mpt model.eqn coded.csv --restrict Dn=Do --label h=Hit")
    assert document["parameters"] == expected["parameters"]


def test_formulas_priors_and_loo_reach_the_fit_and_its_report(run_json):
    document = run_json(
        "fit mpt model.eqn memory.csv --restrict Dn=Do --method latent-trait --seed 1 --loo "
        "--formula Dn~age+kind+(1|participant)+(1|word) --formula g~1+(1|participant) "
        "--prior age=normal(0,0.3) --prior sd|word=exponential(2) --save fit.nc --report fit.html"
    )
    assert list(document["bayes_factors"]) == ["Dn:age", "Dn:kind[tool]"]
    assert document["group_sds"].keys() == {"Dn:1|participant", "g:1|participant", "Dn:1|word"}
    assert document["loo"]["unit"] == "trial"
    assert document["finding"].startswith("The data show an effect of age on Dn (from ")
    assert mpt.load("fit.nc").to_dict() == document
    page = Path("fit.html").read_text(encoding="utf-8")
    for expected in ["Normal(0, 0.3)", "Exponential(2)", "The slopes", "against their predictors"]:
        assert expected in page


def test_hierarchical_sdt_saves_what_it_prints(run_json):
    document = run_json(
        "fit sdt ratings.csv --method hierarchical --formula believability+(1|participant) "
        "--seed 1 --loo --save fit.nc --report fit.html"
    )
    assert sdt.load("fit.nc").to_dict() == document
    # The simulated ratings shift with belief, and their accuracy does not.
    effects, _, _ = document["finding"].partition("). ")
    assert effects.startswith("The data show a difference in response bias between ")
    assert "accuracy" not in effects


def test_judge_takes_a_table_of_priors(run_json):
    samples.build_priors().rename(columns={"participant": "subj"}).to_csv("p.csv", index=False)
    document = run_json("judge AI1 --priors p.csv --domain knife --column subj=participant")
    expected = strength.judge("AI1", priors="priors.csv", domain="knife")
    assert (
        document["strength"] == expected.strength != strength.judge("AI1", domain="knife").strength
    )


@pytest.mark.parametrize(
    ("row", "expected"),
    [("8,2,3,7", [0.5, 0.6]), ("10,0,0,10", [1, None]), ("8,2,,", [None, None])],
    ids=["one participant", "always correct", "missing condition"],
)
def test_maximum_likelihood_on_degenerate_counts(run_json, row, expected):
    Path("degenerate.csv").write_text(f"Hit,Miss,FA,CR\n{row}\n")
    parameters = run_json("fit mpt model.eqn degenerate.csv --restrict Dn=Do")["parameters"]
    assert [parameters[name]["estimate"] for name in ("Dn", "g")] == pytest.approx(expected)


def test_a_prior_that_excludes_the_premises_is_explained(run_failing):
    assert "impossible" in run_failing("judge AI1 --prior 1,0,0,0,0,0,0,0")
    assert "impossible" in run_failing("judge EA1 --base-rate 1")
    zero_ratings = {f"p{index:03b}": 0 for index in range(7)}
    samples.build_priors().assign(**zero_ratings).to_csv("degenerate.csv", index=False)
    assert "impossible" in run_failing("fit strength --priors degenerate.csv")


def test_strength_of_one_participant(run_json):
    samples.build_endorsements().query("participant == 0").to_csv("single.csv", index=False)
    phi = run_json("fit strength single.csv")["parameters"]["phi"]
    assert 0 < phi["lower"] < phi["mean"] < phi["upper"] < 1
