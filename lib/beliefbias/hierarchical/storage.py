"""The NetCDF file of a fit.

It holds the trace, the predictors in the group ``constant_data``, and a JSON record in the
attribute ``beliefbias`` of ``observed_data``.
"""

import json
from dataclasses import dataclass
from typing import Any, Final

import pandas as pd
import xarray as xr

from beliefbias import files
from beliefbias.errors import InputError
from beliefbias.results import IdentifyingNote

FORMAT = 2
ENGINE: Final = "netcdf4"
FIT_FIELDS = ("seed", "remarks", "label", "per_person", "has_loo")


@dataclass(frozen=True)
class StoredFit:
    """A file's contents. `record` is its parsed JSON."""

    trace: xr.DataTree
    record: dict[str, Any]

    @property
    def fit_fields(self) -> dict[str, Any]:
        """The fields of the fit that the record holds."""
        fields = {name: self.record[name] for name in FIT_FIELDS}
        anonymous_texts = self.record.get("anonymous_remarks", {})
        fields["remarks"] = [
            IdentifyingNote(remark, anonymous_texts[remark])
            if remark in anonymous_texts
            else remark
            for remark in fields["remarks"]
        ]
        return fields

    @property
    def counts(self) -> pd.DataFrame:
        """The observed counts, on a range index."""
        counts = self.trace["observed_data"].dataset["counts"]
        return pd.DataFrame(counts.values, columns=counts["category"].values.tolist())

    @property
    def data(self) -> pd.DataFrame:
        """The participant, the predictors and the grouping factors of each row of `counts`."""
        columns = {}
        for index, name in enumerate(self.record["columns"]):
            columns[name] = self.trace["constant_data"].dataset[f"column_{index}"].values.tolist()
        return pd.DataFrame(columns)


def encode_data(data: pd.DataFrame) -> xr.Dataset:
    """Return `data` with numbered variables, since NetCDF restricts their names."""
    columns = enumerate(data.columns)
    return xr.Dataset(
        {f"column_{index}": ("row", data[name].to_numpy()) for index, name in columns}
    )


def write_fit(
    path: files.PathLike, trace: xr.DataTree, data: pd.DataFrame, record: dict[str, object]
) -> None:
    """Write a trace with its predictors and its record, in the current format."""
    stored = trace.copy()
    stored["constant_data"] = encode_data(data)
    record = record | {"format": FORMAT, "columns": list(data.columns)}
    stored["observed_data"].attrs["beliefbias"] = json.dumps(record)
    # HDF5 can crash when a write fails, so the file is built in memory.
    contents = stored.to_netcdf(engine=ENGINE)
    with files.write_atomically(path) as temporary_path:
        temporary_path.write_bytes(contents)


def read_fit(path: files.PathLike) -> StoredFit:
    """Read a file of any format into memory.

    Raises
    ------
    InputError
        If it is not a saved fit, or is in a later format.
    """
    try:
        trace = xr.load_datatree(path, engine=ENGINE)
        record = json.loads(trace["observed_data"].attrs["beliefbias"])
        file_format = record["format"]
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be opened as a saved fit ({error}).") from None
    if file_format > FORMAT:
        raise InputError(
            f"{path}: has format {file_format}, but this version reads up to {FORMAT}. "
            "Upgrade beliefbias."
        )
    return StoredFit(trace, record)
