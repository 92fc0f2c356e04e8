"""The options that fitting functions forward."""

import pytest

from beliefbias import tables


def test_an_unknown_keyword_names_the_calling_function():
    tables.check_options("fit", {"scale": (1, 6), "sheet": "a"}, tables.TrialOptions)
    with pytest.raises(TypeError, match=r"^fit_ml\(\) got an unexpected keyword argument 'scale'"):
        tables.check_options("fit_ml", {"scale": (1, 6)}, tables.CountOptions)
