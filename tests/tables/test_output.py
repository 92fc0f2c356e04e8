"""Written tables."""

import pandas as pd

from beliefbias import tables


def test_written_tables_hold_no_formula(tmp_path):
    frame = pd.DataFrame({"=x": ["=1+1", "<b>x</b>", "$a_b", "@a"], "n": [-1, 2, 3, 4]})
    tables.write_csv(frame, tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines == ["'=x,n", "'=1+1,-1", "<b>x</b>,2", "$a_b,3", "'@a,4"]
