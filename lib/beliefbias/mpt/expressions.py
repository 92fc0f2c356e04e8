"""Expand an arithmetic expression into branches. The text is parsed, never evaluated as Python."""

import math
import re
from collections import Counter, defaultdict, deque
from typing import NamedTuple

from beliefbias.errors import InputError
from beliefbias.mpt.syntax import NAME, NUMBER
from beliefbias.mpt.tree import Factor

MAX_BRANCHES = 10_000
MAX_FACTORS = 100
MAX_NESTING = 20
MAX_CONSTANT = 1e12
MAX_OPERATIONS = 500_000
ROUNDING_ERROR = 1e-12

_TOKEN = re.compile(rf"{NAME}|{NUMBER}|\*\*|\S")
_END = "the end of the line"


class Product(NamedTuple):
    """A constant times a product of factors."""

    constant: float
    factors: tuple[Factor, ...] = ()


def _merge_like_terms(products: list[Product]) -> list[Product]:
    constants: dict[tuple[Factor, ...], float] = defaultdict(float)
    for constant, factors in products:
        constants[tuple(sorted(factors))] += constant
    return [
        Product(constant, factors)
        for factors, constant in constants.items()
        if abs(constant) > ROUNDING_ERROR
    ]


def _has_negative_term(products: list[Product]) -> bool:
    return any(product.constant < 0 for product in products)


def _factor_out_parameter(products: list[Product], name: str) -> dict[tuple, list[Product]]:
    """Rewrite a sum in the Bernstein basis p^i (1-p)^(d-i) of one parameter.

    Each term is multiplied by p + (1-p) until its degree is d, the highest in the sum. The result
    maps the factors of each basis element to the sum that multiplies it.
    """
    success, failure = (name, True), (name, False)
    powers = [Counter(product.factors) for product in products]
    degree = max(power[success] + power[failure] for power in powers)
    coefficients = defaultdict(list)
    for product, power in zip(products, powers, strict=True):
        other_factors = tuple(factor for factor in product.factors if factor[0] != name)
        missing_degree = degree - power[success] - power[failure]
        for added in range(missing_degree + 1):
            success_count = power[success] + added
            basis = (success,) * success_count + (failure,) * (degree - success_count)
            constant = product.constant * math.comb(missing_degree, added)
            coefficients[basis].append(Product(constant, other_factors))
    return coefficients


class ExpressionParser:
    """A recursive-descent parser for + - * / ^ and brackets.

    One instance parses a whole model, so that `MAX_OPERATIONS` bounds the work for the model.
    """

    def __init__(self) -> None:
        self._tokens: deque[str] = deque()
        self._operation_count = 0

    def expand_expression(self, expression: str) -> list[Product]:
        """Expand an expression into products with non-negative constants.

        Parameters
        ----------
        expression
            Text such as ``(1-a*b)/4``.

        Returns
        -------
        list of Product
            Branches whose probabilities add up to the expression.

        Raises
        ------
        InputError
            If the text is malformed, is not a sum of branches, or exceeds a limit.
        """
        self._tokens = deque([*_TOKEN.findall(expression), _END])
        products = self._parse_sum(depth=0)
        if self._tokens[0] != _END:
            raise InputError(f"expected * or + before {self._tokens[0]!r}")
        products = self._eliminate_differences(products)
        if _has_negative_term(products):
            raise InputError(
                f"{expression[:60]!r} is not a sum of branch probabilities: "
                "it subtracts a term that the others do not contain"
            )
        return products or [Product(0.0)]

    def _accept_token(self, *expected: str) -> str:
        """Consume and return the next token if it is expected. Otherwise return ''."""
        return self._tokens.popleft() if self._tokens[0] in expected else ""

    def _check_size(self, branch_count: int) -> None:
        self._operation_count += branch_count
        if branch_count > MAX_BRANCHES:
            raise InputError(f"it has more than {MAX_BRANCHES:,} branches, the limit")
        if self._operation_count > MAX_OPERATIONS:
            raise InputError(f"expanding the model takes over {MAX_OPERATIONS:,} steps, the limit")

    def _multiply_sums(self, left: list[Product], right: list[Product]) -> list[Product]:
        self._check_size(len(left) * len(right))
        products = [
            Product(first.constant * second.constant, first.factors + second.factors)
            for first in left
            for second in right
        ]
        for constant, factors in products:
            if len(factors) > MAX_FACTORS:
                raise InputError(f"a branch has more than {MAX_FACTORS} factors, the limit")
            if not abs(constant) <= MAX_CONSTANT:
                raise InputError(f"a constant exceeds {MAX_CONSTANT:g}, the limit")
        return products

    def _eliminate_differences(self, products: list[Product]) -> list[Product]:
        """Rewrite a difference as a sum where possible: 1 - a*b becomes (1-a) + a*(1-b)."""
        if not _has_negative_term(products):
            return products
        self._check_size(len(products))
        products = _merge_like_terms(products)
        names = [
            name for product in products if product.constant < 0 for name, _ in product.factors
        ]
        names += [name for product in products for name, _ in product.factors]
        if not names or not _has_negative_term(products):
            return products
        if len(set(names)) > MAX_FACTORS:
            raise InputError(f"a difference has more than {MAX_FACTORS} parameters, the limit")
        result = []
        for basis, coefficient in _factor_out_parameter(products, names[0]).items():
            remainder = self._eliminate_differences(coefficient)
            result += self._multiply_sums([Product(1.0, basis)], remainder)
        return result

    def _parse_sum(self, depth: int) -> list[Product]:
        total: list[Product] = []
        operator = self._accept_token("+", "-") or "+"
        while operator:
            sign = Product(1.0 if operator == "+" else -1.0)
            total += self._multiply_sums([sign], self._parse_product(depth))
            if len(total) > MAX_BRANCHES:
                self._check_size(len(total))
            operator = self._accept_token("+", "-")
        simplified = self._eliminate_differences(total)
        # A bracket such as (a - b) stays signed, since the rest of the line may cancel it.
        return total if _has_negative_term(simplified) else simplified

    def _parse_product(self, depth: int) -> list[Product]:
        product = self._parse_power(depth)
        while operator := self._accept_token("*", "/"):
            operand = self._parse_power(depth)
            if operator == "/":
                divisor = sum(term.constant for term in operand)
                if divisor == 0 or any(term.factors for term in operand):
                    raise InputError("a divisor must be a number other than 0")
                operand = [Product(1 / divisor)]
            product = self._multiply_sums(product, operand)
        return product

    def _parse_power(self, depth: int) -> list[Product]:
        base = self._parse_atom(depth)
        if not self._accept_token("^", "**"):
            return base
        exponent_terms = self._parse_atom(depth)
        exponent = sum(term.constant for term in exponent_terms)
        if exponent not in range(100) or any(term.factors for term in exponent_terms):
            raise InputError("an exponent must be an integer in [0, 99]")
        power = [Product(1.0)]
        for _ in range(int(exponent)):
            power = self._multiply_sums(power, base)
        return power

    def _parse_atom(self, depth: int) -> list[Product]:
        token = self._tokens.popleft()
        if re.fullmatch(NAME, token):
            return [Product(1.0, ((token, True),))]
        if re.fullmatch(NUMBER, token):
            return [Product(float(token))]
        if token != "(":
            raise InputError(f"expected a parameter, a number or a bracket, got {token!r}")
        if depth >= MAX_NESTING:
            raise InputError(f"brackets are nested more than {MAX_NESTING} deep, the limit")
        products = self._parse_sum(depth + 1)
        if not self._accept_token(")"):
            raise InputError(f"expected a closing bracket, got {self._tokens[0]!r}")
        return products
