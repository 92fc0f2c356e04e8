"""Count tables: their columns, and their participants."""

import pandas as pd
import pytest
import samples
from table_samples import LABELS, list_rows, read_named_counts, read_numbered_counts

from beliefbias import tables
from beliefbias.errors import InputError


def test_a_frames_index_names_its_people():
    frame = pd.DataFrame([[1, 2, 3, 4]], ["ann"], LABELS)
    assert list_rows(read_named_counts(frame)) == [["ann", 1, 2, 3, 4]]


@pytest.mark.parametrize(
    "content",
    [
        "V1,V2,V3,V4\n5,6,7,8\n9,0,3,4",
        "5 6 7 8\n9 0 3 4",
        "My data, wave 2\n\n5,6,7,8\n9,0,3,4",
        '"V1" ,"V2" ,"V3" ,"V4" \n5,6,7,8\n9,0,3,4',
        "1,2,1,2\n5,6,7,8\n9,0,3,4",
        '"","V1","V2","V3","V4"\n"1",5,6,7,8\n"2",9,0,3,4',
        '"V1" "V2" "V3" "V4"\n"1" 5 6 7 8\n"2" 9 0 3 4',
        ",0,1,2,3\n1,5,6,7,8\n2,9,0,3,4",
        "a;b;c;d;\n5,00;6,00;7,00;8,00;\n9,00;0,00;3,00;4,00;",
        "2_2,2_1,1_2,1_1\n8,7,6,5\n4,3,0,9",
        "X2_2,X2_1,X1_2,X1_1\n8,7,6,5\n4,3,0,9",
    ],
)
def test_numbered_categories_match_by_name_or_else_by_position(write_file, content):
    table = read_numbered_counts(write_file(content))
    assert list_rows(table) == [["1", 5, 6, 7, 8], ["2", 9, 0, 3, 4]]
    assert ("by name" if "2_2" in content else "= 2_2") in table.notes[0]


def test_named_identifier_and_group_are_set_aside_before_matching_by_position(write_file):
    path = write_file("a,b,Who,c,d,Arm\n5,6,x,7,8,young\n9,0,y,3,4,old")
    table = read_numbered_counts(path, columns={"who": "participant"}, keep=["arm"])
    assert list_rows(table) == [["x", 5, 6, 7, 8], ["y", 9, 0, 3, 4]]
    assert list(table.other["arm"]) == ["young", "old"]


def test_categories_that_differ_in_case_or_sign_keep_their_own_columns(write_file):
    labels = ["a", "A", "R+", "R-"]
    table = tables.read_counts(write_file("R-,A,R+,a\n4,2,3,1"), [("t", x) for x in labels], labels)
    assert list_rows(table) == [["1", 1, 2, 3, 4]]


def test_counts_with_tree_names_an_unseen_tree_and_a_total(write_file):
    path = write_file("id,old_Hit,old_Miss,new_FA,new_CR\na,1,2,,\nb,1,2,3,4\nTotal,2,4,3,4")
    assert list_rows(read_named_counts(path)) == [["a", 1, 2, 0, 0], ["b", 1, 2, 3, 4]]


HEADINGS = ["participant", "subject", "ID", "VP", "Subj. No", "Kennung", "被试"]


@pytest.mark.parametrize("heading", HEADINGS)
@pytest.mark.parametrize("identifiers", [["s2", "s1"], ["17", "004"], ["Zoë", "Ann"]])
def test_participants_keep_their_labels(write_file, heading, identifiers):
    first, second = identifiers
    path = write_file(f",{heading},age,Hit,Miss,FA,CR\n1,{first},20,1,2,3,4\n2,{second},31,4,3,2,1")
    assert list(read_named_counts(path).data.index) == identifiers


def test_a_group_or_a_covariate_is_not_an_identifier():
    frame = (
        samples.build_counts()
        .drop(columns="participant")
        .assign(age=range(20, 40), iq=range(90, 110))
    )
    assert list(read_named_counts(frame).data.index) == [str(n) for n in range(1, 21)]


@pytest.mark.parametrize("heading", HEADINGS)
@pytest.mark.parametrize("keep", [[], ["condition"]])
def test_repeated_identifiers_are_refused(write_file, heading, keep):
    rows = "s2,day,20,10,5,25\ns2,night,16,14,9,21\ns1,day,25,5,3,27\ns1,night,22,8,6,24"
    with pytest.raises(InputError, match="row 3.*'s2' has a row already.*within-person"):
        read_named_counts(write_file(f"{heading},condition,Hit,Miss,FA,CR\n{rows}"), keep=keep)


def test_trees_with_two_sort_orders_are_matched_by_name_only(write_file):
    categories = [("T2", "1"), ("T2", "2"), ("T10", "1"), ("T10", "2")]
    labels = ["T2_1", "T2_2", "T10_1", "T10_2"]
    with pytest.raises(InputError, match="MPTinR sorts them as 'T10', 'T2'"):
        tables.read_counts(write_file("5,6,7,8"), categories, labels, True)
    path = write_file("T10_1,T10_2,T2_1,T2_2\n5,6,7,8")
    assert list_rows(tables.read_counts(path, categories, labels, True)) == [["1", 7, 8, 5, 6]]


@pytest.mark.parametrize("header", ["X1,X10,X2,X3", "cat 2,cat 1,cat 3,cat 4"])
def test_a_series_out_of_order_is_refused(write_file, header):
    with pytest.raises(InputError, match="out of their numbered order"):
        read_numbered_counts(write_file(f"{header}\n5,6,7,8"))


def read_serial_counts(path):
    categories = [("1", "1"), ("1", "2"), ("2", "3"), ("2", "4")]
    return tables.read_counts(path, categories, ["1_1", "1_2", "2_3", "2_4"], True)


@pytest.mark.parametrize("header", ["", "V1,V2,V3,V4\n"])
def test_counts_that_equal_the_category_numbers_are_not_a_header(write_file, header):
    table = read_serial_counts(write_file(f"{header}5,6,7,8\n2,1,4,3\n9,9,8,8"))
    assert table.data.to_numpy().tolist() == [[5, 6, 7, 8], [2, 1, 4, 3], [9, 9, 8, 8]]


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (["Morning class", "Evening class"], ["Morning class", "Evening class"]),
        (["Group 1", "2"], ["Group 1", "2"]),
        (["Data", "Data"], ["Data (1)", "Data (2)"]),
        (["", ""], ["1", "2"]),
    ],
)
@pytest.mark.parametrize("ending", ["===\n", ""])
def test_multitree_data_sets(write_file, titles, expected, ending):
    text = "{}\n1 80\n2 20\n3 30\n4 70\n===\n{}\n4\t60\n3\t40\n2\t30\n1\t70\n".format(*titles)
    table = read_serial_counts(write_file(text + ending, "blocks.mdt"))
    assert list_rows(table) == [[expected[0], 80, 20, 30, 70], [expected[1], 70, 30, 40, 60]]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("1 8\n2 2\n3 3\n3 7", "row 5: category '3' occurs twice"),
        ("1 8\n2 two\n3 3\n4 7", "row 3: expected a category and its count"),
        ("1 8\n2 2\n3 3\n5 7", "no column '2_4'"),
    ],
)
def test_a_malformed_multitree_file_is_refused(write_file, lines, message):
    with pytest.raises(InputError, match=message):
        read_serial_counts(write_file(f"Title\n{lines}\n===", "blocks.mdt"))


@pytest.mark.parametrize("identifiers", ["s1 s1 s2 s2", "ann bo cy bo", "7 8 9 7 8 9"])
def test_repeated_identifiers_under_an_unknown_heading(identifiers):
    frame = samples.build_counts(len(identifiers.split()))[LABELS]
    frame.insert(0, "Kennung", identifiers.split())
    with pytest.raises(InputError, match="has a row already"):
        read_named_counts(frame)


@pytest.mark.parametrize("values", ["k1 k1 k1 k2 k2 k2", "a b a b a b", "98 104 98 110 121 87"])
def test_a_group_or_a_covariate_under_an_unknown_heading(values):
    frame = samples.build_counts(6)[LABELS].assign(student=["yes", "no", "no", "no", "no", "yes"])
    frame.insert(0, "Merkmal", values.split())
    assert len(read_named_counts(frame).data) == 6
