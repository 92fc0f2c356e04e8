"""What every reader takes and returns."""

from dataclasses import dataclass, field

import pandas as pd

from ..errors import InputError
from ..files import PathLike

FRAME_NAME = "the table"


@dataclass(frozen=True)
class Table:
    """Validated data. A reader returns a `Table` that it is given without reading it again.

    Attributes
    ----------
    data
        The rows, with the schema's column names and labels.
    notes
        Sentences on what was left out or matched.
    other
        The columns of a tree's data that are not counts, with the index of `data`.
    name
        The source, as error messages name it.
    rating_count
        The number of points on the scale if the responses are ratings, else None.
    """

    data: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    other: pd.DataFrame = field(default_factory=pd.DataFrame)
    name: str = FRAME_NAME
    rating_count: int | None = None


type Source = PathLike | pd.DataFrame | Table


class NoTableError(InputError):
    """The source holds no rows of the expected table, as opposed to rows with an invalid cell.

    `missing_column_count` is the number of required columns that its header lacks, if it has one.
    """

    missing_column_count: int | None = None
