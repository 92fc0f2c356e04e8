"""Declare a table's columns, and match a header to them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..errors import InputError
from .keywords import Renames, list_renames
from .text import format_values, normalize_label, normalize_name

type Row = tuple[int, list[str]]  # the row number that a spreadsheet shows, and the cells
type Normalizer = Callable[[str], str]
_NORMALIZERS: tuple[Normalizer, ...] = (normalize_name, normalize_label, str)  # loosest first


@dataclass(frozen=True)
class Column:
    """One column of a schema.

    Attributes
    ----------
    name
        Its name in the loaded table.
    headings
        The headings that it may have in a source, in order of preference. The default is `name`.
    is_required
        Whether a source must have it.
    is_positional
        Whether it may be matched by position, in a table whose header does not name it.
    psychopy_pattern
        A regular expression for its heading in PsychoPy's output, used if no heading matches.
    """

    name: str
    headings: tuple[str, ...] = ()
    is_required: bool = True
    is_positional: bool = False
    psychopy_pattern: str | None = None

    def get_headings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.headings or [self.name]))


@dataclass(frozen=True)
class Schema:
    """The columns of one kind of table.

    Attributes
    ----------
    row_unit
        What one row stands for, such as "answer".
    columns
        The columns to load.
    keeps_other_columns
        Whether to load the remaining columns too, under their own headings.
    has_options
        Whether the reader takes `columns` and `sheet`, so that an error can advise them.
    """

    row_unit: str
    columns: tuple[Column, ...]
    keeps_other_columns: bool = False
    has_options: bool = True

    @cached_property
    def required_names(self) -> list[str]:
        return [column.name for column in self.columns if column.is_required]

    def add_columns(self, names: Collection[str]) -> Schema:
        """Return the schema with `names` required, such as a group or a predictor."""
        columns = {column.name: column for column in self.columns}
        for name in names:
            columns[name] = replace(columns.get(name, Column(name)), is_required=True)
        return replace(self, columns=tuple(columns.values()))

    def add_optional_columns(self, names: Collection[str]) -> Schema:
        """Return the schema that also loads `names` from a source that has them."""
        known_names = {column.name for column in self.columns}
        added = [Column(name, is_required=False) for name in names if name not in known_names]
        return replace(self, columns=(*self.columns, *added))

    def apply_renames(self, renames: Renames) -> Schema:
        """Return the schema in which each renamed column is required under the user's heading."""
        columns = {column.name: column for column in self.columns}
        by_normalized_name = {normalize_name(name): name for name in columns}
        headings = defaultdict(list)
        for heading, target in list_renames(renames):
            name = target if target in columns else by_normalized_name.get(normalize_name(target))
            if name is None:
                raise InputError(
                    f"Column {heading!r} cannot be renamed to {target!r}: the new name must be "
                    f"one of {format_values(columns)}."
                )
            headings[name].append(heading)
        for name, user_headings in headings.items():
            columns[name] = Column(name, tuple(user_headings))
        return replace(self, columns=tuple(columns.values()))

    @cached_property
    def _heading_index(self) -> dict[tuple[Normalizer, str], list[tuple[str, str]]]:
        """Index each (name, heading) by the loosest spelling that no other column shares."""
        pairs = [(c.name, heading) for c in self.columns for heading in c.get_headings()]
        owners = defaultdict(set)
        for name, heading in pairs:
            for normalize in _NORMALIZERS:
                owners[normalize, normalize(heading)].add(name)
        index = defaultdict(list)
        for name, heading in pairs:
            keys = [(normalize, normalize(heading)) for normalize in _NORMALIZERS]
            key = next((key for key in keys if len(owners[key]) == 1), keys[-1])
            index[key].append((name, heading))
        return dict(index)

    def match_header(self, header: Sequence[str]) -> dict[str, list[int]]:
        """Return, for each column that `header` has, the indices that it could be at."""
        matches = defaultdict(list)
        for index, cell in enumerate(header):
            for normalize in _NORMALIZERS:
                for pair in self._heading_index.get((normalize, normalize(cell)), ()):
                    matches[pair].append(index)
        candidates: dict[str, list[int]] = {}
        for column in self.columns if matches else ():
            for heading in column.get_headings():
                if indices := matches.get((column.name, heading)):
                    # Case alone tells two columns apart only if the heading was given explicitly.
                    normalize = normalize_label if heading == column.name else str
                    closest = [i for i in indices if normalize(header[i]) == normalize(heading)]
                    candidates[column.name] = closest or indices
                    break
        return candidates
