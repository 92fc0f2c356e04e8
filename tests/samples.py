"""Small simulated files of each kind that users bring, for tests of the commands and the docs."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

MODEL = """Two-high-threshold model
Target  Hit   Do
Target  Hit   (1-Do)*g
Target  Miss  (1-Do)*(1-g)
Lure    FA    (1-Dn)*g
Lure    CR    (1-Dn)*(1-g)
Lure    CR    Dn
"""
DOMAINS = ["cracker", "knife", "lightbulb", "strawberry"]


def build_grid(**levels):
    return pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)


def build_trials(people=40, repeats=2, ratings=False):
    rng = np.random.default_rng(0)
    frame = build_grid(
        participant=[f"p{i:02}" for i in range(people)],
        validity=["valid", "invalid"],
        believability=["believable", "unbelievable"],
        repeat=range(repeats),
    )
    valid, believable = frame.validity == "valid", frame.believability == "believable"
    if ratings:
        signal = rng.normal(valid + 0.5 * believable)
        response = 1 + np.digitize(signal, [-0.6, 0, 0.6, 1.2, 1.8])
        return frame.assign(response=response, study="s" + frame.participant.str[1])
    reasoned, unsure, guess = rng.random((3, len(frame)))
    yes = np.where(reasoned < 0.35, valid, guess < 0.4 + 0.3 * believable)
    response = np.select([(reasoned >= 0.35) & (unsure < 0.25), yes], ["dont_know", "yes"], "no")
    return frame.assign(response=response, rt_ms=rng.integers(2000, 9000, len(frame)))


def build_counts(people=20):
    rng = np.random.default_rng(0)
    hits, alarms = rng.binomial(30, rng.beta([15, 6], [5, 14], (people, 2))).T
    participant = {"participant": [f"p{i:02}" for i in range(people)]}
    answers = {"Hit": hits, "Miss": 30 - hits, "FA": alarms, "CR": 30 - alarms}
    return pd.DataFrame(participant | {"group": np.resize(["young", "old"], people)} | answers)


def build_tree_trials(people=24, words=24):
    """Recognition trials for MODEL. Detection falls with age, and varies over words."""
    rng = np.random.default_rng(0)
    frame = build_grid(person_index=range(people), word_index=range(words))
    person_index = frame.pop("person_index")
    word_index = frame.pop("word_index")
    age = rng.integers(20, 80, people)[person_index]
    probit = 0.3 - 0.04 * (age - 50) + rng.normal(0, 0.5, words)[word_index]
    is_target = word_index % 2 == 0
    is_detected = rng.random(len(frame)) < ndtr(probit)
    says_old = np.where(is_detected, is_target, rng.random(len(frame)) < 0.4)
    return frame.assign(
        participant=person_index.map("p{:02}".format),
        age=age,
        word=word_index.map("w{:02}".format),
        kind=np.where(word_index < words / 2, "animal", "tool"),
        tree=np.where(is_target, "Target", "Lure"),
        response=np.select(
            [is_target & says_old, is_target, says_old], ["Hit", "Miss", "FA"], "CR"
        ),
    )


def build_priors(domains=DOMAINS):
    frame = build_grid(participant=list("abcde"), domain=domains)
    ratings = np.random.default_rng(0).integers(1, 100, (len(frame), 8))
    return frame.join(pd.DataFrame(ratings, columns=[f"p{i:03b}" for i in range(8)]))


def build_endorsements(domains=DOMAINS):
    frame = build_grid(
        syllogism=["AI1", "EA3", "OA1", "AA1"], domain=domains, participant=range(12)
    )
    marks = np.random.default_rng(0).binomial(1, [0.2, 0.2, 0.7, 0.6], (len(frame), 4))
    return frame.join(pd.DataFrame(marks, columns=list("AEIO")))


def write_samples(directory):
    """Write the files that the README and the reference pages mention."""
    pairs = "trees oaks birds owls fish carp tools saws dogs pugs gems opals boats canoes hats caps"
    content = pd.DataFrame(np.reshape(pairs.split(), (-1, 2)), columns=["category", "exemplar"])
    frames = {
        "trials": build_trials(),
        "ratings": build_trials(repeats=8, ratings=True),
        "counts": build_counts(),
        "memory": build_tree_trials(),
        "priors": build_priors(),
        "endorsements": build_endorsements(),
        "content": content,
    }
    (directory / "class").mkdir()
    for participant, rows in build_trials().groupby("participant"):
        frames[f"class/beliefbias-{participant}"] = rows
    for name, frame in frames.items():
        frame.to_csv(directory / f"{name}.csv", index=False)
    (directory / "model.eqn").write_text(MODEL)
