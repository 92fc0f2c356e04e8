"""The models that `fit`, `compare` and `judge` know by name."""

from functools import partial

from beliefbias.errors import InputError
from beliefbias.strength import endorsement, models, pragmatics
from beliefbias.strength.exact import MAX_OBJECTS
from beliefbias.strength.models import Model

PAPER_MODELS = {
    "abstract": Model(models.predict_one_base_rate, ("phi", "theta"), needs_prior=False),
    "within-iid": Model(models.predict_one_base_rate, ("phi",), ("theta",), needs_prior=False),
    "independent": Model(
        models.predict_independent, ("phi",), ("theta_a", "theta_b", "theta_c"), needs_prior=False
    ),
    "empirical": Model(models.predict_empirical, ("phi",), max_objects=MAX_OBJECTS),
}

_GUESSING = ("n", "phi", "belief", "echo")
_predict_gricean_mood = partial(pragmatics.predict_gricean, mood=True)
_predict_cautious_mood = partial(pragmatics.predict_cautious, mood=True)
# The "-mood" variants exist because most people endorse two conclusions at once.
CANDIDATES = {
    "rsa": Model(pragmatics.predict_rsa, ("n", "phi", "alpha")),
    "scalar": Model(pragmatics.predict_scalar, ("n", "phi", "omega")),
    "listener": Model(pragmatics.predict_listener, (*_GUESSING, "alpha")),
    "listener-scalar": Model(pragmatics.predict_listener, (*_GUESSING, "alpha", "omega")),
    "gricean": Model(pragmatics.predict_gricean, (*_GUESSING, "omega")),
    "gricean-mood": Model(_predict_gricean_mood, (*_GUESSING, "omega")),
    "sharp": Model(pragmatics.predict_gricean, (*_GUESSING, "omega", "gamma")),
    "sharp-mood": Model(_predict_gricean_mood, (*_GUESSING, "omega", "gamma")),
    "cautious": Model(pragmatics.predict_cautious, (*_GUESSING, "omega", "alpha")),
    "cautious-mood": Model(_predict_cautious_mood, (*_GUESSING, "omega", "alpha")),
}
# The candidates also have a free n and structured guesses. These have them without pragmatics.
CONTROLS = {
    "literal": Model(partial(pragmatics.predict_scalar, omega=1 / 2), ("n", "phi")),
    "literal-guesses": Model(pragmatics.predict_literal, _GUESSING),
}
# The models of shares of endorsements, which all have the paper's likelihood.
MODELS = PAPER_MODELS | CONTROLS | CANDIDATES
# The models of each yes or no, with their predictors. None means chosen by evidence.
ENDORSEMENT_MODELS = {"endorsement": endorsement.PREDICTORS, "endorsement-selected": None}
MODEL_NAMES = (*MODELS, *ENDORSEMENT_MODELS)
# The candidate with the most evidence on Tessler's endorsements.
CHOSEN = "cautious-mood"


def get_model(name: str) -> Model:
    """Return ``MODELS[name]``, or raise an `InputError` that lists `MODEL_NAMES`."""
    if name not in MODELS:
        raise InputError(f"model must be one of {', '.join(MODEL_NAMES)}, got {name!r}.")
    return MODELS[name]
