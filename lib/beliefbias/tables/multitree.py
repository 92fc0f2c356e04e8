"""multiTree's data files: for each data set a title, "category count" lines and a line of =."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from ..errors import InputError
from .schema import Row

MAX_CELLS = 2_000_000
_TERMINATOR = re.compile(r"=+")
_COUNT_LINE = re.compile(r"(\S+)\s+([-+\d.,]+)")


def is_data_file(text: str) -> bool:
    """Whether `text` has a "category count" line that is followed by a terminator."""
    pattern = r"^[ \t]*[^\s,;]+[ \t]+[\d.,]+[ \t]*\n\s*=+[ \t]*$"
    return "=" in text and bool(re.search(pattern, text[:100_000], re.MULTILINE))


def parse_data_sets(lines: Sequence[str], name: str) -> list[Row]:
    """Return a header, then a row for each data set with its title as the participant."""
    numbered_lines = [(number, line.strip()) for number, line in enumerate(lines, 1)]
    filled_lines = [(number, line) for number, line in numbered_lines if line]
    blocks = [
        list(block)
        for is_terminator, block in groupby(
            filled_lines, lambda x: bool(_TERMINATOR.fullmatch(x[1]))
        )
        if not is_terminator
    ]
    titles, counts = [], []
    for ordinal, block in enumerate(blocks, 1):
        number, first_line = block[0]
        # A blank title leaves a count line first. "Group 1" is a title, although it looks like one.
        has_blank_title = number > 1 and not numbered_lines[number - 2][1]
        if has_blank_title and re.fullmatch(r"\d+\s+\d+", first_line):
            titles.append(str(ordinal))
            counts.append(_parse_counts(block, name))
        else:
            titles.append(first_line)
            counts.append(_parse_counts(block[1:], name))
    categories = list(dict.fromkeys(category for data_set in counts for category in data_set))
    if len(categories) * len(blocks) > MAX_CELLS:
        raise InputError(f"{name}: over the limit of {MAX_CELLS:,} cells.")
    title_counts = Counter(title.casefold() for title in titles)
    rows = [(1, ["participant", *categories])]
    for ordinal, (block, title, data_set) in enumerate(zip(blocks, titles, counts, strict=True), 1):
        label = title if title_counts[title.casefold()] == 1 else f"{title} ({ordinal})"
        rows.append((block[0][0], [label, *(data_set.get(c, "") for c in categories)]))
    return rows


def _parse_counts(lines: Sequence[tuple[int, str]], name: str) -> dict[str, str]:
    counts: dict[str, str] = {}
    for number, line in lines:
        match = _COUNT_LINE.fullmatch(line)
        if match is None:
            raise InputError(
                f"{name}, row {number}: expected a category and its count, got {line[:40]!r}."
            )
        category, count = match.groups()
        if category in counts:
            raise InputError(
                f"{name}, row {number}: category {category!r} occurs twice in one data set. "
                "End each data set with a line of =."
            )
        counts[category] = count
    return counts
