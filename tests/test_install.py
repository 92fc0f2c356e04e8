"""The package installs and runs outside the checkout, on each Python, with no compiler.

No test uses the network: pip installs from the wheels that `make wheels` downloaded.
"""

import json
import math
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
import samples
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PYTHON_VERSIONS = ("3.14", "3.15")
BOOK_TOOLS = {"jupyter-book", "sphinx", "ipykernel", "ipython", "nbval", "pytest", "playwright"}
LOAD_SAVED_FIT = """
import json, sys
from beliefbias import mpt

fit = mpt.load(sys.argv[1])
summary = {
    "means": fit.parameters["mean"].to_dict(),
    "bf10": fit.bayes_factors.bf10["D"],
    "t2": fit.checks.p["T2"],
    "counts_shape": fit.counts.shape,
    "people_shape": fit.people().shape,
}
print(json.dumps(summary))
"""

pytestmark = [
    pytest.mark.skipif(os.name == "nt", reason="needs symbolic links"),
    pytest.mark.skipif(not shutil.which("git"), reason="needs git"),
]


def run_command(*command, cwd, env=None):
    process = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@dataclass(frozen=True)
class Environment:
    """A virtual environment whose PATH holds only its own programs and git."""

    directory: Path
    wheel_directory: Path

    @property
    def working_directory(self):
        return self.directory / "work"

    def run(self, program, *arguments):
        variables = {
            "PATH": str(self.directory / "bin"),
            "HOME": str(Path.home()),  # shares PyTensor's and Matplotlib's caches between runs
            "PIP_CONFIG_FILE": os.devnull,
        }
        executable = self.directory / "bin" / program
        return run_command(executable, *arguments, cwd=self.working_directory, env=variables)

    def install(self, requirement):
        index_options = ["--no-index", "--find-links", self.wheel_directory]
        build_options = ["--only-binary", ":all:", "--no-cache-dir", "--no-compile"]
        self.run("pip", "install", *index_options, *build_options, requirement)

    def run_beliefbias(self, command_line):
        return json.loads(self.run("beliefbias", *command_line.split(), "--json"))

    def list_packages(self):
        packages = json.loads(self.run("pip", "list", "--format", "json"))
        return {canonicalize_name(package["name"]) for package in packages}

    def read_package_files(self):
        (site_packages,) = self.directory.glob("lib/python*/site-packages")
        paths = [
            *site_packages.glob("beliefbias/**/*"),
            *site_packages.glob("beliefbias-*/METADATA"),
        ]
        return {
            path: path.read_bytes()
            for path in paths
            if path.is_file() and "__pycache__" not in path.parts
        }


@pytest.fixture(scope="module")
def wheel_path(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    run_command(*command, "--directory", output_directory, cwd=ROOT)
    (path,) = output_directory.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """A repository of the working tree, so that .gitignore decides what a clone would hold."""
    repository = tmp_path_factory.mktemp("repository")
    for name in ("lib", "data"):
        shutil.copytree(ROOT / name, repository / name)
    for name in (".gitignore", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, repository)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@localhost"]
    run_command(*git, "init", cwd=repository)
    run_command(*git, "add", ".", cwd=repository)
    run_command(*git, "commit", "--no-gpg-sign", "--message", "Test", cwd=repository)
    return f"git+{repository.as_uri()}"


@pytest.fixture(scope="module")
def get_environment(tmp_path_factory, wheel_path):
    """Return a function that installs the wheel in a new environment, once for each version."""
    parent_directory = tmp_path_factory.mktemp("environments")

    @cache
    def create_environment(version):
        wheel_directory = ROOT / "_build/wheels" / version
        python_path_file = wheel_directory / "python-path"
        if not python_path_file.exists():
            pytest.skip(f"needs Python {version} and its wheels: install it, and run `make wheels`")
        environment = Environment(parent_directory / version, wheel_directory)
        python = python_path_file.read_text().strip()
        run_command(python, "-I", "-m", "venv", environment.directory, cwd=parent_directory)
        (environment.directory / "bin/git").symlink_to(shutil.which("git"))
        environment.working_directory.mkdir()
        samples.write_samples(environment.working_directory)
        environment.install(wheel_path)
        return environment

    yield create_environment
    shutil.rmtree(parent_directory)  # each environment takes about 1 GB


@pytest.fixture(params=PYTHON_VERSIONS)
def environment(request, get_environment):
    return get_environment(request.param)


@cache
def fit_ternary(environment):
    return environment.run_beliefbias("fit ternary class --seed 1 --save fit.nc")


@pytest.mark.parametrize(("version", "has_nutpie"), [("3.14", True), ("3.15", False)])
def test_only_runtime_dependencies_are_installed(get_environment, version, has_nutpie):
    environment = get_environment(version)
    assert environment.run("python", "--version").startswith(f"Python {version}.")
    packages = environment.list_packages()
    assert "pymc" in packages
    assert ("nutpie" in packages) == has_nutpie
    assert packages.isdisjoint(BOOK_TOOLS)


def test_judge(environment):
    result = environment.run_beliefbias("judge AI1 --domain lightbulb")
    assert result["strength"]["A"] == pytest.approx(0.356299, abs=1e-6)


def test_fit_strength_with_report(environment):
    result = environment.run_beliefbias("fit strength --report fit.html")
    assert result["r"] == pytest.approx(0.870, abs=5e-4)
    assert "<img" in (environment.working_directory / "fit.html").read_text(encoding="utf-8")


def test_compare(environment):
    result = environment.run_beliefbias("compare")
    assert result["models"]["empirical"]["r"] == pytest.approx(0.870, abs=5e-4)


def test_fit_mpt_from_workbook(environment):
    samples.build_counts().to_excel(environment.working_directory / "counts.xlsx")
    result = environment.run_beliefbias("fit mpt model.eqn counts.xlsx --restrict Dn=Do")
    totals = samples.build_counts()[["Hit", "Miss", "FA", "CR"]].sum()
    hit_rate = totals["Hit"] / (totals["Hit"] + totals["Miss"])
    false_alarm_rate = totals["FA"] / (totals["FA"] + totals["CR"])
    expected = hit_rate - false_alarm_rate
    assert result["parameters"]["Dn"]["estimate"] == pytest.approx(expected, abs=1e-4)


def test_fit_sdt(environment):
    result = environment.run_beliefbias("fit sdt ratings.csv")
    assert result["believable"]["d_a"] == pytest.approx(1, abs=0.2)


def test_stimuli(environment):
    assert len(environment.run_beliefbias("stimuli --participants 2")["trials"]) == 16


def test_power(environment):
    result = environment.run_beliefbias("power --people 400 --simulations 20 --seed 1")
    powers = {cell["difference"]: cell["power"] for cell in result["cells"]}
    assert powers[0] < 0.5 < powers[0.2]


def test_reproduce(environment):
    claims = environment.run_beliefbias("reproduce")["claims"]
    assert "reproduced" in {claim["status"] for claim in claims}


def test_fit_ternary(environment):
    assert fit_ternary(environment)["participants"] == 40
    assert (environment.working_directory / "fit.nc").stat().st_size > 0


def test_both_samplers_give_the_same_posterior(get_environment):
    nutpie_parameters = fit_ternary(get_environment("3.14"))["parameters"]
    pymc_parameters = fit_ternary(get_environment("3.15"))["parameters"]
    assert pymc_parameters.keys() == nutpie_parameters.keys()
    for name, expected in nutpie_parameters.items():
        actual = pymc_parameters[name]
        tolerance = 5 * math.hypot(expected["mcse"], actual["mcse"])
        assert actual["mean"] == pytest.approx(expected["mean"], abs=tolerance), name
        assert actual["sd"] == pytest.approx(expected["sd"], abs=2 * tolerance), name


def test_fit_saved_in_format_1_opens_whole(environment):
    path = ROOT / "tests/saved/format-1.nc"
    expected = json.loads(path.with_suffix(".json").read_text())
    summary = json.loads(environment.run("python", "-c", LOAD_SAVED_FIT, path))
    assert summary["means"] == pytest.approx(expected["means"])
    assert summary["bf10"] == pytest.approx(expected["bf10"])
    assert summary["t2"] == expected["t2"]
    assert summary["counts_shape"] == [5, 8]
    assert summary["people_shape"] == [10, 3]


def test_git_url_installs_the_same_files_as_the_wheel(environment, git_url):
    """With identical code, data and dependencies, the other tests hold for this install too."""
    wheel_files = environment.read_package_files()
    environment.run("pip", "uninstall", "--yes", "beliefbias")
    assert environment.read_package_files() == {}
    environment.install(git_url)
    assert environment.read_package_files() == wheel_files
    assert environment.run_beliefbias("judge AI1")["valid"] == ["I"]
