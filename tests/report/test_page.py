"""The HTML report."""

import re
import shutil
from datetime import date
from html.parser import HTMLParser
from pathlib import Path

import pytest
import samples

from beliefbias import mpt, report, sdt, strength
from beliefbias.mpt import ternary
from beliefbias.report import page as page_module

# Labels that HTML, a spreadsheet or Matplotlib would interpret.
MARKUP_LABELS = ["<b>x</b>", "=1+1", "$a_b", r"$\oops{$"]
SAVED_FIT = Path(__file__).parents[1] / "saved/format-1.nc"


class ParsedPage(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.links = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def write_page(tmp_path):
    def write(fit, **options):
        report.write(fit, tmp_path / "fit.html", **options)
        return ParsedPage((tmp_path / "fit.html").read_text(encoding="utf-8"))

    return write


def insert_markup_labels(frame, column):
    replacements = dict(zip(frame[column].unique(), MARKUP_LABELS, strict=False))
    return frame.replace({column: replacements})


def fit_sdt():
    trials = insert_markup_labels(samples.build_trials(repeats=8, ratings=True), "study")
    return sdt.fit(trials, by="study")


def fit_strength():
    endorsements = samples.build_endorsements(MARKUP_LABELS)
    return strength.fit(endorsements, samples.build_priors(MARKUP_LABELS), model="within-iid")


def fit_ml():
    counts = insert_markup_labels(samples.build_counts(6), "participant")
    return mpt.fit_ml(mpt.parse_tree(samples.MODEL).restrict("Dn=Do"), counts, per_person=True)


def fit_ternary():
    trials = insert_markup_labels(samples.build_trials(), "participant")
    return ternary.fit(trials, seed=1, per_person=True)


@pytest.mark.parametrize(
    ("create_fit", "figure_count", "equation_block_count"),
    [(fit_sdt, 2, 0), (fit_strength, 1, 0), (fit_ml, 1, 1), (fit_ternary, 5, 1)],
)
def test_a_report_is_self_contained_and_keeps_labels_as_text(
    write_page, create_fit, figure_count, equation_block_count
):
    fit = create_fit()
    page = write_page(fit, title="<script>", command="beliefbias <b>")
    assert page.tags.count("img") == figure_count
    assert page.tags.count("pre") == equation_block_count
    assert page.tags.count("table") == len(fit.tables())
    assert {"b", "script"}.isdisjoint(page.tags)
    assert all(link.startswith("data:") for link in page.links)
    for expected in [*MARKUP_LABELS, *fit.notes(), fit.methods(), "Software: Python 3"]:
        assert expected in page.text


def test_a_sampled_fit_reports_its_seed_and_the_installed_libraries(write_page, monkeypatch):
    monkeypatch.setattr(page_module, "SAMPLING_LIBRARIES", ("pymc", "not-installed"))
    fit = mpt.load(SAVED_FIT)
    _, methods = write_page(fit).text.split("Model and methods")
    assert re.search(rf"seed {fit.seed}\b.*pymc \d", methods)
    assert "not-installed" not in methods


def write_class_directory(directory):
    """Write a class with every kind of irregular file. Each name contains "Student"."""
    directory.mkdir()
    trials = samples.build_trials(people=45).replace({"participant": {"^p": "Student"}}, regex=True)
    trials.loc[trials["participant"] == "Student00", "rt_ms"] //= 10
    trials.loc[trials["participant"] == "Student01", "rt_ms"] = None
    trials.loc[[20, 30], "response"] = None
    trials.loc[32:35, "participant"] = "Student99"
    for start in range(0, len(trials), 8):
        trials[start : start + 8].to_csv(directory / f"Student name {start}.csv", index=False)
    shutil.copy(directory / "Student name 80.csv", directory / "Student name 80 (1).csv")
    (directory / "Student roster.csv").write_text("name,mark\nA,1\n")
    (directory / "Student essay.pdf").write_text("essay")


def test_a_class_report_is_dated_ordered_and_anonymous_even_after_saving(write_page, tmp_path):
    write_class_directory(tmp_path / "class")
    fit = ternary.fit(tmp_path / "class", min_seconds=2, seed=1)
    assert sum("Student" in note for note in fit.notes()) == 10
    fit.save(tmp_path / "fit.nc")
    text = write_page(mpt.load(tmp_path / "fit.nc")).text
    assert "Student" not in text
    assert "handed in twice" in text
    assert "where most have 8 (2 times)." in text
    parts = [f"{date.today():%B %Y}", fit.finding, "Answer rates", "person's differences"]
    parts += [
        "What the parameters mean",
        "Model and methods",
        "Convergence",
        "Correlations between",
    ]
    positions = [text.index(part) for part in parts]
    assert positions == sorted(positions)


FIND_CLIPPED_CELLS = """() => [...document.querySelectorAll("td, th, pre")]
  .filter((cell) => cell.getBoundingClientRect().right > innerWidth
    || cell.scrollWidth > cell.clientWidth + 1)
  .map((cell) => cell.textContent)"""


@pytest.mark.parametrize("create_fit", [fit_sdt, fit_strength, lambda: mpt.load(SAVED_FIT)])
def test_no_column_is_lost_on_a_phone_or_on_a4(browser, tmp_path, create_fit):
    report.write(create_fit(), tmp_path / "fit.html")
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((tmp_path / "fit.html").as_uri())
        for media, width in [("screen", 360), ("screen", 1280), ("print", 680)]:  # 18 cm
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(FIND_CLIPPED_CELLS) == []
