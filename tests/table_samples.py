"""Small tables and helpers that the tests of the readers share."""

import csv
import io

import openpyxl

from beliefbias import tables

TYPES = [f"p{i:03b}" for i in range(8)]


CATEGORIES = [("old", "Hit"), ("old", "Miss"), ("new", "FA"), ("new", "CR")]


LABELS = [category for _, category in CATEGORIES]


TRIAL_HEADER = "participant,validity,believability,response\n"


RATINGS_PREFIX = "participant;domain;" + ";".join(TYPES) + "\np;knife;1;1;1;1;1;1;1;"


def read_named_counts(source, **options):
    return tables.read_counts(source, CATEGORIES, LABELS, **options)


def read_numbered_counts(source, **options):
    categories = [("1", "1"), ("1", "2"), ("2", "1"), ("2", "2")]
    return tables.read_counts(source, categories, ["1_1", "1_2", "2_1", "2_2"], True, **options)


def format_text(rows, separator=",", encoding="utf-8", end="\n", **style):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=end, **style).writerows(rows)
    return out.getvalue().encode(encoding)


def format_workbook(*sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:  # after an empty first sheet
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def list_rows(table):
    return table.data.reset_index(drop=not table.data.index.name).to_numpy().tolist()


def format_trials(*responses):
    return TRIAL_HEADER + "".join(f"p,valid,believable,{response}\n" for response in responses)


CLEAN_ROWS = {
    tables.read_trials: [
        ["participant", "validity", "believability", "response"],
        ["007", "valid", "believable", "yes"],
        ["7", "invalid", "believable", "dont_know"],
        ["NA", "valid", "unbelievable", "no"],
        ["Zoë", "invalid", "unbelievable", "yes"],
    ],
    read_named_counts: [
        ["participant", *LABELS],
        ["007", 8, 2, 3, 7],
        ["7", 10, 0, 1, 19],
        ["NA", 4, 4, 4, 4],
    ],
    tables.read_ratings: [
        ["participant", "domain", *TYPES],
        ["007", "café", 0.5, 12.25, 0.0, 3.0, 4.0, 5.0, 6.0, 70.125],
        ["NA", "knife", 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0],
    ],
    tables.read_endorsements: [
        ["syllogism", "domain", *"AEIO"],
        ["AI1", "café", 1, 0, 1, 0],
        ["EA3", "knife", 0, 1, 0, 1],
    ],
}
