"""Maximum likelihood for one ROC curve."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr, ndtri, xlogy

from beliefbias import clustering
from beliefbias.errors import ConvergenceError, InputError
from beliefbias.sdt.likelihood import (
    VALIDITIES,
    compute_jacobian,
    compute_probabilities,
    compute_roc_points,
)

SMALLEST_PROBABILITY = 1e-100


@dataclass(frozen=True)
class Curve:
    """A fitted ROC curve.

    Attributes
    ----------
    mu, sigma, criteria
        The estimates. The criteria on either side of an unused rating coincide.
    d_a, d_a_se
        Accuracy, and its standard error.
    g2, df, p
        The test of fit.
    probabilities, d_a_influence
        For each validity and rating, flattened: the fitted probability, and the change in `d_a`
        for one more such answer.
    """

    mu: float
    sigma: float
    criteria: np.ndarray
    d_a: float
    d_a_se: float
    g2: float
    df: int
    p: float
    probabilities: np.ndarray
    d_a_influence: np.ndarray

    def collect_estimates(self) -> dict[str, float]:
        """Return the estimates by name, with A_z and the criteria `c1`, `c2` and so on."""
        estimates = {
            "mu": self.mu,
            "sigma": self.sigma,
            "d_a": self.d_a,
            "d_a_se": self.d_a_se,
            "a_z": ndtr(self.d_a / np.sqrt(2)),
            "a_z_se": self.d_a_se * np.exp(-(self.d_a**2) / 4) / np.sqrt(4 * np.pi),
            "g2": self.g2,
            "df": self.df,
            "p": self.p,
        }
        return estimates | {f"c{k}": value for k, value in enumerate(self.criteria, 1)}


def build_same_group(group_count: int, rating_count: int) -> np.ndarray:
    """Build the matrix that is 1 where two flattened counts belong to the same kind of problem."""
    return np.kron(np.eye(group_count), np.ones((rating_count, rating_count)))


def _check_estimability(counts: np.ndarray) -> None:
    """Raise InputError, with the reason as a clause, if the counts have no finite estimate."""
    for validity, row in zip(VALIDITIES, counts, strict=True):
        if not row.any():
            raise InputError(f"there are no ratings of {validity} problems")
    if np.count_nonzero(counts.sum(axis=0)) < 3:
        raise InputError("fewer than three ratings were used, which cannot fix a curve")
    # A horizontal or vertical line would fit exactly, so mu or sigma would be infinite.
    rates = compute_roc_points(counts)
    for x, y in (rates, rates[::-1]):
        is_interior = (x > 0) & (x < 1)
        if len(set(y[is_interior])) < 2:
            raise InputError(
                "the ratings of valid and invalid problems overlap too little to fix a curve"
            )


def _unpack_parameters(vector: np.ndarray) -> tuple[float, float, np.ndarray]:
    """Convert (mu, log sigma, first criterion, log gaps) to mu, sigma and ordered criteria."""
    criteria = np.cumsum([vector[2], *np.exp(vector[3:])])
    return vector[0], np.exp(vector[1]), criteria


def _compute_loss(vector: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
    """Compute the negative log-likelihood per rating, and its gradient."""
    parameters = _unpack_parameters(vector)
    probabilities = np.maximum(compute_probabilities(*parameters), SMALLEST_PROBABILITY)
    gradient = np.tensordot(counts / probabilities, compute_jacobian(*parameters), 2)
    # A gap moves every criterion above it.
    gradient[2:] = np.cumsum(gradient[2:][::-1])[::-1]
    gradient[3:] *= np.exp(vector[3:])
    return -xlogy(counts, probabilities).sum() / counts.sum(), -gradient / counts.sum()


def _maximize_likelihood(counts: np.ndarray) -> tuple[float, float, np.ndarray]:
    invalid_z, valid_z = -ndtri(compute_roc_points(counts + 0.5))
    start = [np.mean(invalid_z - valid_z), 0, invalid_z[0], *np.log(np.diff(invalid_z))]
    with np.errstate(all="ignore"):  # a trial step may overflow
        result = minimize(
            _compute_loss, start, args=(counts,), jac=True, method="BFGS", options={"gtol": 1e-8}
        )
    if not np.abs(result.jac).max() < 1e-5:
        raise ConvergenceError("the search found no maximum")
    return _unpack_parameters(result.x)


def fit_curve(counts: np.ndarray) -> Curve:
    """Fit one curve to pooled ratings.

    Parameters
    ----------
    counts
        Counts, (invalid and valid, ratings). With a leading axis for people, the standard error
        and the p-value allow for differences between them.

    Returns
    -------
    Curve
        The fit.

    Raises
    ------
    InputError
        If the counts have no finite estimate.
    ConvergenceError
        If the search finds no maximum.
    """
    rating_count = counts.shape[-1]
    person_counts = counts.reshape(-1, 2 * rating_count).astype(float)
    pooled = person_counts.sum(axis=0).reshape(2, rating_count)
    _check_estimability(pooled)
    is_used = pooled.sum(axis=0) > 0
    mu, sigma, criteria = _maximize_likelihood(pooled[:, is_used])

    # An unused rating has probability 0, and no criterion of its own.
    is_used_cell = np.tile(is_used, 2)
    probabilities = np.full(pooled.size, SMALLEST_PROBABILITY)
    probabilities[is_used_cell] += compute_probabilities(mu, sigma, criteria).ravel()
    jacobian = np.zeros((pooled.size, 2 + len(criteria)))
    jacobian[is_used_cell] = np.concatenate(compute_jacobian(mu, sigma, criteria))
    expected = np.repeat(pooled.sum(axis=1), rating_count) * probabilities
    scores = jacobian / probabilities[:, None]
    information = (scores.T * expected) @ scores
    if not np.linalg.cond(information) < 1e13:
        raise ConvergenceError("the search found no maximum")

    average_sd = np.sqrt((1 + sigma**2) / 2)
    d_a = mu / average_sd
    d_a_gradient = np.zeros(len(information))
    d_a_gradient[:2] = 1 / average_sd, -d_a * sigma**2 / (1 + sigma**2)
    influence = scores @ np.linalg.solve(information, d_a_gradient)
    same_group = build_same_group(2, rating_count)
    scale = clustering.estimate_scale(person_counts, same_group, probabilities, influence[:, None])
    g2 = max(2 * xlogy(pooled.ravel(), pooled.ravel() / expected).sum(), 0)
    df = int(is_used.sum()) - 3
    p = clustering.compute_fit_p(g2, df, person_counts, same_group, probabilities, jacobian)
    return Curve(
        mu=mu,
        sigma=sigma,
        criteria=np.array([-np.inf, *criteria, np.inf])[is_used.cumsum()[:-1]],
        d_a=d_a,
        d_a_se=scale.standard_error[0],
        g2=g2,
        df=df,
        p=float(p),
        probabilities=probabilities,
        d_a_influence=influence,
    )
