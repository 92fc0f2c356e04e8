"""Read a tree from EQN text or from MPTinR's "easy" format."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from beliefbias.errors import InputError
from beliefbias.files import read_text
from beliefbias.mpt.expressions import MAX_BRANCHES, ExpressionParser
from beliefbias.mpt.syntax import MAX_FILE_BYTES, QUOTED, split_content_lines
from beliefbias.mpt.tree import Branch, Tree

MAX_PARAMETERS = 1000
MAX_CATEGORIES = 3000

_EQN_LINE = re.compile(rf"({QUOTED}|\S+) ({QUOTED}|\S+) (.+)")
# Two operands separated by a space, which no single expression contains.
_ADJACENT_OPERANDS = re.compile(r"[^-+*^/( ] [^-+*^/) ]")


class _Line(NamedTuple):
    number: int
    tree: str
    category: str
    expression: str


def _strip_quotes(field: str) -> str:
    if len(field) > 2 and field[0] == field[-1] and field[0] in "\"'":
        return field[1:-1]
    return field


def _split_eqn_line(line_number: int, text: str) -> _Line | None:
    """Split a line into tree, category and expression, or return None if it lacks them."""
    fields = _EQN_LINE.fullmatch(text)
    if not fields or not _ADJACENT_OPERANDS.search(text):
        return None
    return _Line(line_number, *map(_strip_quotes, fields.groups()))


def _label_easy_lines(lines: list[tuple[int, str]]) -> list[_Line]:
    """Number the trees, which gaps in the line numbers separate, and their categories."""
    labelled: list[_Line] = []
    tree_number = 0
    category_number = 0
    for line_number, text in lines:
        if not labelled or line_number > labelled[-1].number + 1:
            tree_number += 1
            category_number = 0
        category_number += 1
        labelled.append(_Line(line_number, str(tree_number), str(category_number), text))
    return labelled


def _expand_lines(lines: list[_Line], source: str) -> list[Branch]:
    parser = ExpressionParser()
    branches = []
    for line in lines:
        try:
            for constant, factors in parser.expand_expression(line.expression):
                branches.append(Branch(line.tree, line.category, factors, constant))
            if len(branches) > MAX_BRANCHES:
                raise InputError(f"the model has more than {MAX_BRANCHES:,} branches, the limit")
        except InputError as error:
            raise InputError(f"{source}, line {line.number}: {error}.") from None
    return branches


def _validate_labels(model: Tree, source: str) -> None:
    if not 0 < len(model.parameters) <= MAX_PARAMETERS or len(model.labels) > MAX_CATEGORIES:
        raise InputError(
            f"{source} has {len(model.parameters)} parameters and {len(model.labels)} categories. "
            f"A model needs 1 to {MAX_PARAMETERS:,} parameters, and at most {MAX_CATEGORIES:,} "
            "categories."
        )
    label, label_count = Counter(model.labels).most_common(1)[0]
    if label_count > 1:
        raise InputError(f"{source}: two categories would both be called {label}. Rename one.")


def _validate_sums(model: Tree, source: str) -> None:
    """Check, at a few parameter vectors, that each tree's branches add up to 1."""
    points = np.random.default_rng(0).uniform(0.2, 0.8, (4, len(model.parameters)))
    points[0] = 0.5
    constants = model.arrays.constant
    has_rounded_constants = not np.allclose(constants, constants.round(2))  # such as 0.333
    tolerance = 2e-3 if has_rounded_constants else 1e-9
    sums = model.compute_probabilities(points) @ model.same_tree
    violations = np.argwhere(np.abs(sums - 1) > tolerance)
    if len(violations):
        point_index, category_index = violations[0]
        tree, _ = model.categories[category_index]
        condition = "for some parameter values" if point_index else "when every parameter is 0.5"
        raise InputError(
            f"{source}: the branches of tree {tree} sum to {sums[point_index, category_index]:.6g},"
            f" not 1, {condition}. Look for a branch that is missing, repeated or mistyped."
        )


def _build_tree(lines: list[_Line], source: str) -> Tree:
    branches = _expand_lines(lines, source)
    is_numbered = all(re.fullmatch("[0-9]+", line.category) for line in lines)
    model = Tree(tuple(branches), positional=is_numbered)
    _validate_labels(model, source)
    _validate_sums(model, source)
    return model


def _build_eqn_tree(first: _Line | None, body: list[_Line], source: str) -> Tree:
    """Build the model with its first line if that is a branch, and otherwise without it."""
    if first is None or first.tree not in {line.tree for line in body}:
        return _build_tree(body, source)
    try:
        return _build_tree([first, *body], source)
    except InputError as error_with_first:
        try:
            return _build_tree(body, source)
        except InputError:
            # The model is wrong either way. Report the error of the likelier reading.
            if _ADJACENT_OPERANDS.search(first.expression):
                raise
            raise error_with_first from None


def parse_tree(text: str, source: str = "The model") -> Tree:
    """Parse a model in EQN format or in MPTinR's "easy" format.

    Parameters
    ----------
    text
        The model. An EQN model's first line may be a title, a count of lines or a branch.
    source
        The text's name in error messages.

    Returns
    -------
    Tree
        The model.

    Raises
    ------
    InputError
        If a line is malformed, a tree does not sum to 1, or the model exceeds a limit.
    """
    lines = split_content_lines(text, source)
    if not lines:
        raise InputError(f"{source} holds no branches.")
    body_lines = lines[1:] or lines
    eqn_lines = {number: _split_eqn_line(number, content) for number, content in body_lines}
    body = [line for line in eqn_lines.values() if line]
    if 2 * len(body) < len(body_lines):
        return _build_tree(_label_easy_lines(lines), source)
    for line_number, line in eqn_lines.items():
        if line is None:
            raise InputError(
                f"{source}, line {line_number}: an EQN line needs a tree, a category and a product."
            )
    return _build_eqn_tree(_split_eqn_line(*lines[0]), body, source)


def read_tree(path: str | Path) -> Tree:
    """Read a model file.

    Parameters
    ----------
    path
        A file in either format of `parse_tree`.

    Returns
    -------
    Tree
        The model.

    Raises
    ------
    InputError
        If the file cannot be read, or `parse_tree` rejects it.
    """
    return parse_tree(read_text(path, MAX_FILE_BYTES), str(path))
