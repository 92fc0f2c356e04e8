"""Model and restriction files: the formats' rules, the limits, and seeded fuzzing."""

import random
import re

import numpy as np
import pytest
from samples import MODEL

from beliefbias import mpt
from beliefbias.errors import InputError

BRANCHES = MODEL.split("\n", 1)[1]
EASY = "Do + (1-Do)*g\n(1-Do)*(1-g)\n\n(1-Dn)*g\nDn + (1-Dn)*(1-g)\n"
VALUES = {"Do": 0.6, "Dn": 0.3, "g": 0.25}
EXPECTED_PROBABILITIES = [0.6 + 0.4 * 0.25, 0.4 * 0.75, 0.7 * 0.25, 0.3 + 0.7 * 0.75]


@pytest.mark.parametrize(
    "text",
    [
        MODEL,
        BRANCHES,  # other tools lose this first line
        "6\n" + BRANCHES,
        "# A comment\n\n" + BRANCHES.replace("\n", "  # why\n\n"),
        "Target detection model\n" + BRANCHES,
        "My model (version 2)\n" + BRANCHES,
        "Target and lure model (Snodgrass & Corwin, 1988)\n" + BRANCHES,
        "Target model (2HTM)\n" + BRANCHES,
        "Lure items: Dn*g\n" + BRANCHES,
        "Bayen's model\n" + BRANCHES + "\x1a",
        '"V1" "V2" "V3"\n' + re.sub(r"(\S+)", r'"\1"', BRANCHES),
        re.sub(r"(\S+)", r"'\1'", BRANCHES).replace("Hit", "hit #1").replace("*", " * "),
        MODEL.replace("(1-Do)*(1-g)", "1 - (Do + (1-Do)*g)"),
        MODEL.replace("(1-Do)*(1-g)", "1-Do-g+Do*g"),
        MODEL.replace("(1-Dn)*g", "-Dn*g + g"),
        BRANCHES.replace("*", " * ").replace("1-", " 1 - ").replace("  ", "\t"),
        BRANCHES.replace("-", "\u2013"),
        BRANCHES.replace("Hit ", "R+ ").replace("Miss", "R-").replace("FA", "yes(new)"),
        EASY,
        EASY.replace("\n\n", "\n# Lures\n"),
    ],
)
def test_spellings_of_one_model(text):
    tree = mpt.parse_tree(text)
    assert tree.parameters == ("Dn", "Do", "g")
    assert list(tree.predict(VALUES)) == pytest.approx(EXPECTED_PROBABILITIES)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, end):
    model, restriction = tmp_path / "a.eqn", tmp_path / "a.restr"
    model.write_text(BRANCHES + "# Bröder & Schütz", encoding, newline=end)
    restriction.write_text("Do = Dn # Schütz\n\ng = .5\n", encoding, newline=end)
    assert mpt.read_tree(model) == mpt.parse_tree(MODEL)
    assert mpt.read_tree(model).restrict([restriction]).parameters == ("Do",)


def test_numbers_powers_and_case():
    tree = mpt.parse_tree(
        "t a 0.25*p^2\nt b .25*2*p*(1-p)\nt c 0.25*(1-p)^2\nt d (1-0.25)*P\nt e (1-.25)*(1-P)"
    )
    expected = [0.25 * 0.04, 0.5 * 0.16, 0.25 * 0.64, 0.75 * 0.9, 0.75 * 0.1]
    assert list(tree.predict({"p": 0.2, "P": 0.9})) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("(1/4)*a", 0.05),
        ("a/4/2 + b*c/2", 0.025 + 0.105),
        ("(1-1/3)*a", 0.4 / 3),
        ("(1-(1/3))*(1-(a))", 1.6 / 3),
        ("1-(a*b)", 0.94),
        ("(1-a*b*c)*(1-(1-a)*(1-b))", 0.958 * 0.44),
        ("1-a^2", 0.96),
        ("(1-a**(2))^2", 0.96**2),
        ("a-a*b", 0.14),
        ("1-a*b-(1-a)*c", 0.38),
        ("(1+(a-b))/2", 0.45),
        ("1-a/2-b/2", 0.75),
    ],
)
def test_arithmetic_expands_into_non_negative_branches(expression, expected):
    tree = mpt.parse_tree(f"title\nt x {expression}\nt y 1-({expression})")
    values = {"a": 0.2, "b": 0.3, "c": 0.7}
    predicted = tree.predict({name: values[name] for name in tree.parameters})
    assert list(predicted) == pytest.approx([expected, 1 - expected])
    assert (tree.arrays.constant > 0).all()


def test_quoted_labels_survive_formatting():
    tree = mpt.parse_tree('"old item" "said #1" p\n"old item" "said new" 1-p')
    assert tree.labels == ("said #1", "said new")
    assert mpt.parse_tree(str(tree)) == tree


def test_names_that_begin_alike_are_kept_apart():
    names = ["C", "C1", "C2", "C10", "N", "Npro"]
    tree = mpt.parse_tree("\n".join(f"t{p} {p}y {p}\nt{p} {p}n (1-{p})" for p in names[::-1]))
    assert list(tree.parameters) == names
    values = dict(zip(names, np.linspace(0.1, 0.6, 6), strict=True))
    assert list(tree.predict(values)[[f"{p}y" for p in names]]) == pytest.approx([*values.values()])


def test_only_numbered_and_easy_models_match_by_position_in_numerical_order():
    numbered = mpt.parse_tree("4\n10 10 q\n10 9 (1-q)\n2 2 p\n2 1 (1-p)")
    assert numbered.categories == (("2", "1"), ("2", "2"), ("10", "9"), ("10", "10"))
    assert numbered.positional and mpt.parse_tree(EASY).positional
    assert not mpt.parse_tree(MODEL).positional


def test_a_published_model_is_the_same_in_both_formats(mpt_sources):
    easy, eqn = (mpt.read_tree(mpt_sources / f"rb.fig1.model{end}") for end in ("", ".eqn"))
    assert easy == eqn and easy.parameters == ("p", "q", "r")


INCOMPLETE_RARE_BRANCH = (
    "\n".join(f"t c{k} {'p*' * k}(1-p)" for k in range(14)) + "\nt rest 0.5*p^14"
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MODEL.replace("Lure    CR    Dn\n", ""), "tree Lure sum to 0.5,"),
        (MODEL + "Lure CR Dn", "tree Lure sum to 1.5,"),
        (MODEL.replace("(1-Dn)*g", "(1-Do)*g"), "tree Lure .* for some parameter values"),
        (INCOMPLETE_RARE_BRANCH, "tree t sum to 0.9999"),
        (MODEL.replace("(1-Dn)*g", "(1-Dn*g"), "line 5"),
        (MODEL.replace("(1-Dn)*g", "(1-Dn)g"), r"line 5: expected \* or \+"),
        (MODEL.replace("Lure    FA", "FA"), "line 5: an EQN line needs"),
        (MODEL.replace("*g\n", "*(1-2)\n"), "line 3: .* not a sum of branch"),
        (MODEL.replace("*g\n", "/g\n"), "line 3: a divisor must be a number"),
        (MODEL.replace("*g\n", "*g/(1-1)\n"), "line 3: a divisor must be a number"),
        (MODEL.replace("*g\n", "*g^0.5\n"), "line 3: an exponent must be an integer"),
        ("t a p\nt b q\nt c 1-p-q", "line 3: .* not a sum of branch"),
        ("p + exit(1)\n1-p", "line 1"),  # text is never run
        ("# nothing\n", "no branches"),
        ("t a 0.5\nt b 0.5", "0 parameters"),
    ],
)
def test_a_wrong_model_is_refused_with_its_location(text, message):
    with pytest.raises(InputError, match=f"my.eqn.*{message}"):
        mpt.parse_tree(text, "my.eqn")


OVERSIZED_MODELS = {
    "characters": "p\n1-p\n" + " " * 2_000_000,
    "name": "1-" + "1" * 60_000 + "x",
    "branches": "p\n" * 10_001,
    "multiplied branches": "(p+(1-p))^40",
    "parameters": "\n\n".join(f"p{i}\n1-p{i}" for i in range(1001)),
    "categories": "p\n1-p\n\n" * 1501,
    "factors": "p^99*p^99",
    "numbers as factors": "(p+(1-p))^8" + "*1" * 100_000,
    "nesting": "(" * 21 + "p" + ")" * 21 + "\n1-p",
}


@pytest.mark.parametrize("kind", OVERSIZED_MODELS)
def test_limits(kind):
    with pytest.raises(InputError, match="the limit|at most"):
        mpt.parse_tree(OVERSIZED_MODELS[kind])


@pytest.mark.parametrize(
    ("restrictions", "free", "same_as"),
    [
        (["Dn=Do=g"], {"Dn": 0.3}, [0.3, 0.3, 0.3]),
        (["Do = Dn", "g=0.5"], {"Do": 0.3}, [0.3, 0.3, 0.5]),
        (["Dn=Do=0.5 # both"], {"g": 0.2}, [0.5, 0.5, 0.2]),
        (["Dn=Do=1/4"], {"g": 0.2}, [0.25, 0.25, 0.2]),
        (["Dn=Do", "Do=1"], {"g": 0.2}, [1, 1, 0.2]),
        (["Dn=Do", "Do=Dn"], {"Dn": 0.3, "g": 0.2}, [0.3, 0.3, 0.2]),
    ],
)
def test_restrictions_equal_substitution(restrictions, free, same_as):
    tree = mpt.parse_tree(MODEL)
    predicted = tree.restrict(restrictions).predict(free)
    assert list(predicted) == pytest.approx(
        tree.compute_probabilities(np.array(same_as, float)), abs=1e-9
    )


def test_an_order_follows_its_parameters_through_an_equality():
    tree = mpt.parse_tree(MODEL)
    assert tree.restrict("g<Dn<Do").order == (("g", "Dn"), ("Dn", "Do"))
    assert tree.restrict(["Do>g", "Dn=Do"]).order == (("g", "Dn"),)


@pytest.mark.parametrize(
    ("restrictions", "message"),
    [
        (["dn=Do"], "'dn' is neither"),
        (["g=1.5"], "not a probability"),
        (["g=-0.1"], "not a probability"),
        (["g=0.5", "g=0.6"], "cannot be both"),
        (["g<Do", "Do<g"], "ask for"),
        (["g<Do", "g=0.5"], "cannot be honoured"),
        (["g<Do=Dn"], "expected"),
        (["absent.restr"], "the name of such a file"),
        (["Dn=Do\n" * 5001], "the limit"),
    ],
)
def test_a_wrong_restriction_is_refused(restrictions, message):
    with pytest.raises(InputError, match=message):
        mpt.parse_tree(MODEL).restrict(restrictions)


@pytest.mark.parametrize(("text", "message"), [("", ": is empty"), ("Dn=Do\nx=1", ", line 2")])
def test_a_wrong_restriction_file_is_named(tmp_path, text, message):
    (tmp_path / "my.restr").write_text(text)
    with pytest.raises(InputError, match="my.restr" + message):
        mpt.parse_tree(MODEL).restrict(str(tmp_path / "my.restr"))


def generate_branches(rng, values, depth):
    """A random tree's branches, each as text and as the number that it should come to."""
    if depth == 0 or (depth < 4 and rng.random() < 0.3):
        return [([], 1.0)]
    name = rng.choice([*values, "0.25"] if depth < 4 else [*values])
    p = values.get(name, 0.25)
    return [
        ([factor, *rest], probability * q)
        for factor, probability in [(name, p), (f"(1-{name})", 1 - p)]
        for rest, q in generate_branches(rng, values, depth - 1)
    ]


@pytest.mark.parametrize("seed", range(25))
def test_a_random_tree_has_its_own_probabilities_in_either_format(seed):
    rng = random.Random(seed)
    values = {name: rng.random() for name in ("a", "A", "a1", "e", "g.b", "r_10", "θ")}
    lines, sums, expected = [], {}, {}
    for factors, probability in generate_branches(rng, values, 4):
        category, product = rng.choice("xyz"), rng.choice(["*", " * "]).join(factors)
        lines.append(f"t {category} {product}")
        sums.setdefault(category, []).append(product)
        expected[category] = expected.get(category, 0) + probability
    eqn = mpt.parse_tree("\n".join(lines))
    easy = mpt.parse_tree("\n".join(" + ".join(products) for products in sums.values()))
    for tree in (eqn, easy, mpt.parse_tree(str(eqn))):
        predicted = tree.predict({name: values[name] for name in tree.parameters})
        assert list(predicted) == pytest.approx(list(expected.values()))


def mutate_text(rng, text):
    pieces = [*"()*+-^=<>#\n\t .019,²٣", "", "1-", "Do", "g1", "1e999", "**", "\0", "nan"]
    for _ in range(rng.randint(1, 3)):
        index = rng.randrange(len(text) + 1)
        text = text[:index] + rng.choice(pieces) + text[index + rng.randint(0, 2) :]
    return text


@pytest.mark.parametrize("kind", ["eqn", "easy", "restriction"])
def test_mutated_text_gives_a_proper_tree_or_an_input_error(kind):
    rng, model, accepted = random.Random(0), mpt.parse_tree(MODEL), 0
    for _ in range(1500):
        try:
            if kind == "restriction":
                tree = model.restrict(
                    mutate_text(rng, rng.choice(["Dn = Do\ng = 0.5", "g < Dn < Do"]))
                )
            else:
                tree = mpt.parse_tree(mutate_text(rng, MODEL if kind == "eqn" else EASY))
        except InputError:
            continue
        p = tree.compute_probabilities(np.array([rng.random() for _ in tree.parameters]))
        assert (p >= 0).all() and p @ tree.same_tree == pytest.approx(1, abs=0.01)
        accepted += 1
    assert 0 < accepted < 1500
