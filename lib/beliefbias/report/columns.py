"""The headings and the width of a table in an HTML report."""

from beliefbias.report.formatting import FormattedTable

# Widths in characters. A4 and a desktop browser hold about the same.
PHONE_WIDTH = 42
PAGE_WIDTH = 82
CELL_PADDING = 1.3
MAX_UNBROKEN_LABEL_WIDTH = 10
# Readable headings for the columns whose names are JSON keys.
COLUMN_HEADINGS = {
    "a_z": "area under the curve",
    "a_z_se": "error of the area",
    "aic": "AIC",
    "bf10": "Bayes factor",
    "bic": "BIC",
    "chi2": "χ²",
    "d_a": "accuracy (d_a)",
    "d_a_believable": "accuracy, believable",
    "d_a_se": "error of d_a",
    "d_a_unbelievable": "accuracy, unbelievable",
    "dont_know": "don't know",
    "ess_bulk": "effective draws",
    "g2": "G²",
    "high_pareto_k": "trials with a high Pareto k",
    "is_bound": "only a bound",
    "log_bf10": "its natural log",
    "log_error": "error of the log",
    "log_evidence": "log evidence",
    "lower": "95% from",
    "mcse": "Monte Carlo error",
    "p_loo": "effective parameters",
    "r_hat": "R-hat",
    "se": "standard error",
    "upper": "95% to",
}


def list_headings(table: FormattedTable) -> list[str]:
    """Return the table's headers, with a readable heading in place of each JSON key."""
    return [COLUMN_HEADINGS.get(header, header) for header in table.headers]


def classify_width(table: FormattedTable) -> str:
    """Return the table's CSS class: "wide" if a phone cannot fit it, "very-wide" if A4 cannot."""
    width = 0.0
    for index, heading in enumerate(list_headings(table)):
        cell_width = max(len(row[index]) for row in table.rows)
        if not table.is_numeric[index]:
            cell_width = min(cell_width, MAX_UNBROKEN_LABEL_WIDTH)
        heading_width = max(map(len, heading.split()), default=0)
        width += max(cell_width, heading_width) + CELL_PADDING
    if width > PAGE_WIDTH:
        return "very-wide"
    return "wide" if width > PHONE_WIDTH else ""
