"""Restrictions on a tree's parameters: `a=b=c`, `a=0.5` and `a<b<c`."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

from beliefbias.errors import InputError
from beliefbias.files import read_text
from beliefbias.mpt.syntax import MAX_FILE_BYTES, NUMBER, split_content_lines

MAX_RESTRICTIONS = 5000

# A parameter's name, or a constant.
type Operand = str | float


@dataclass(frozen=True)
class Restrictions:
    """Restrictions, resolved to free parameters and constants. See `Tree` for the fields."""

    texts: tuple[str, ...]
    replaced: dict[str, Operand]
    order: tuple[tuple[str, str], ...]


def _read_lines(restrictions: Iterable[str | Path]) -> Iterator[tuple[str, str]]:
    """Yield each restriction's location, for error messages, and its text."""
    for item in restrictions:
        if isinstance(item, Path) or os.path.isfile(item):
            text = read_text(item, MAX_FILE_BYTES)
            if not text.strip():
                raise InputError(f"{item}: is empty. Write a restriction in it, or leave it out.")
            for line_number, line in split_content_lines(text, str(item)):
                yield f"{item}, line {line_number}", line
        else:
            for _, line in split_content_lines(item, "A restriction"):
                yield f"The restriction {line[:60]!r}", line


def _parse_operand(word: str, parameters: Sequence[str], removed: Collection[str]) -> Operand:
    if word in parameters or word in removed:
        return word
    fraction = re.fullmatch(rf"\(? ?(-?{NUMBER})(?: ?/ ?({NUMBER}))? ?\)?", word)
    if not fraction:
        raise InputError(
            f"{word[:60]!r} is neither a number nor a parameter. "
            f"The parameters are {', '.join(parameters)}"
        )
    numerator = float(fraction[1])
    denominator = float(fraction[2] or 1)
    if denominator == 0 or not 0 <= numerator / denominator <= 1:
        raise InputError(f"{word} is not a probability in [0, 1]")
    return numerator / denominator


def _resolve_operand(operand: Operand, replaced: dict[str, Operand]) -> Operand:
    while isinstance(operand, str) and operand in replaced:
        operand = replaced[operand]
    return operand


def _add_equality(left: Operand, right: Operand, replaced: dict[str, Operand]) -> None:
    left = _resolve_operand(left, replaced)
    right = _resolve_operand(right, replaced)
    if left == right:
        return
    if isinstance(right, str):
        replaced[right] = left
    elif isinstance(left, str):
        replaced[left] = right
    else:
        raise InputError(f"one parameter cannot be both {left} and {right}")


def _resolve_order(
    order: Iterable[tuple[Operand, Operand]], replaced: dict[str, Operand]
) -> tuple[tuple[str, str], ...]:
    """Express each ordered pair in free parameters, and reject cycles."""
    pairs = []
    sorter = TopologicalSorter[str]()
    for left, right in order:
        smaller = _resolve_operand(left, replaced)
        larger = _resolve_operand(right, replaced)
        if not (isinstance(smaller, str) and isinstance(larger, str)):
            raise InputError(
                f"{left} < {right} cannot be honoured: an order needs two free parameters, and "
                "one of these is a constant."
            )
        pairs.append((smaller, larger))
        sorter.add(larger, smaller)
    try:
        sorter.prepare()
    except CycleError as cycle:
        raise InputError(f"The restrictions ask for {' < '.join(cycle.args[1])}.") from None
    return tuple(dict.fromkeys(pairs))


def resolve_restrictions(
    restrictions: Iterable[str | Path],
    parameters: Sequence[str],
    previous_replaced: Iterable[tuple[str, Operand]] = (),
    previous_order: Iterable[tuple[str, str]] = (),
) -> Restrictions:
    """Parse restrictions, and combine them with those already in force.

    Parameters
    ----------
    restrictions
        Restrictions as text, or paths of files with one to a line.
    parameters
        The names of the free parameters.
    previous_replaced, previous_order
        The tree's `replaced` and `order`.

    Returns
    -------
    Restrictions
        The new texts, with all replacements and ordered pairs.

    Raises
    ------
    InputError
        If a restriction is malformed, or conflicts with another.
    """
    replaced = dict(previous_replaced)
    order: list[tuple[Operand, Operand]] = list(previous_order)
    texts = []
    restriction_count = 0
    for location, line in _read_lines(restrictions):
        try:
            operators = set(re.findall("[<>]=?|=", line))
            if len(operators) != 1:
                raise InputError("expected a=b, a=0.5 or a<b, or the name of such a file")
            operator = operators.pop()
            restriction_count += line.count(operator)
            if restriction_count > MAX_RESTRICTIONS:
                raise InputError(f"there are over {MAX_RESTRICTIONS:,} restrictions, the limit")
            words = line.split(operator)
            operands = [_parse_operand(word.strip(), parameters, replaced) for word in words]
            if operator == "=":
                for left, right in pairwise(operands):
                    _add_equality(left, right, replaced)
            elif operator.startswith("<"):
                order.extend(pairwise(operands))
            else:
                order.extend(pairwise(reversed(operands)))
        except InputError as error:
            raise InputError(f"{location}: {error}.") from None
        texts.append(line)
    resolved = {name: _resolve_operand(name, replaced) for name in replaced}
    return Restrictions(tuple(texts), resolved, _resolve_order(order, replaced))
