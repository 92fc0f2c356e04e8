"""Prior ratings: how common each of the eight types of object is in a domain."""

from . import totals
from .keywords import Renames
from .labels import apply_labels
from .loading import load_table
from .schema import Column, Schema
from .table import Source, Table

OBJECT_TYPES = [f"p{number:03b}" for number in range(8)]
SCHEMA = Schema(
    row_unit="participant and domain",
    columns=tuple(map(Column, ["participant", "domain", *OBJECT_TYPES])),
)


def read_ratings(
    source: Source, *, columns: Renames = None, labels: Renames = None, sheet: str | None = None
) -> Table:
    """Read prior ratings, without normalizing them.

    Parameters
    ----------
    source
        A path or a DataFrame, with a row per participant and domain.
    columns, labels, sheet
        As for `read_trials`.

    Returns
    -------
    Table
        Its `data` has participant, domain (in lower case) and p000 to p111.

    Raises
    ------
    InputError
        If a column is missing, or a rating is not a non-negative number.
    """
    if isinstance(source, Table):
        return source
    table = load_table(source, SCHEMA, columns=columns, sheet=sheet)
    apply_labels(table, labels, {"domain": None})
    table.drop_rows(table.row_hashes[table.cells.index].duplicated(), "repeating an earlier row")
    table.drop_rows(table.find_missing(OBJECT_TYPES).any(axis=1), "with a missing rating")
    totals.drop_statistic_rows(table, OBJECT_TYPES)
    ratings = table.parse_numbers(OBJECT_TYPES)
    table.check_non_negative(ratings)
    table.drop_rows(ratings.sum(axis=1) == 0, "whose eight ratings are all zero")
    totals.drop_marginal_rows(table, ratings.loc[table.cells.index], ["participant", "domain"])
    data = table.parse_identifiers("participant").to_frame()
    data["domain"] = table.parse_domains()
    return Table(data.join(ratings).reset_index(drop=True), table.notes, name=table.name)
