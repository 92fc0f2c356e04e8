"""The Makefile finds or downloads the Python of .python-version, and builds its environment.

Each test runs on a PATH of mock interpreters, so it neither downloads nor installs anything.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
VERSION = (ROOT / ".python-version").read_text().strip()
SYSTEM_PROGRAMS = ("make", "sh", "cat", "cp", "dirname", "ls", "mkdir", "rm", "touch", "test")

# It answers the scripts' version queries, `-m venv`, and `-m pip install uv`.
MOCK_PYTHON = """#!/bin/sh
version={version}
case "$*" in
    *ensurepip,*) [ "$4" = $version ] && echo "$0" ;;
    "-I -c"*) echo $version ;;
    "-m venv --clear"*)
        rm -rf "$4"
        mkdir -p "$4/bin"
        cp "$0" "$4/bin/python"
        touch "$4/pyvenv.cfg" ;;
    "-m pip install"*" uv") cp "$MOCK_DIRECTORY/uv" "$(dirname "$0")/uv" ;;
    "-m pip install"*) echo "$*" >> "$(dirname "$0")/../pip.log" ;;
esac
"""
MOCK_UV = """#!/bin/sh
case "$*" in
    "python install"*) cp "$MOCK_DIRECTORY/remote-python" "$MOCK_DIRECTORY/managed-python" ;;
    "python find"*) ls "$MOCK_DIRECTORY/managed-python" ;;
esac
"""
# Like pyenv's: it follows .python-version or PYENV_VERSION, and fails if that Python is absent.
MOCK_SHIM = """#!/bin/sh
version=${PYENV_VERSION:-$(cat .python-version 2>/dev/null || echo 3.15)}
exec "$MOCK_DIRECTORY/versions/$version" "$@"
"""

pytestmark = pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make")


def write_script(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(source)
    path.chmod(0o755)


def write_python(path, version):
    write_script(path, MOCK_PYTHON.format(version=version))


def write_venv(directory, version):
    write_python(directory / "bin/python", version)
    (directory / "pyvenv.cfg").touch()


@pytest.fixture
def mocks(tmp_path):
    """A directory whose bin/ and later-bin/ are the whole PATH. Its python3 is 3.15."""
    directory = tmp_path / "mocks"
    write_python(directory / "bin/python3", "3.15")
    write_python(directory / "remote-python", VERSION)
    write_script(directory / "uv", MOCK_UV)
    for name in SYSTEM_PROGRAMS:
        (directory / "bin" / name).symlink_to(shutil.which(name))
    return directory


@pytest.fixture
def project(tmp_path):
    directory = tmp_path / "my project"
    shutil.copytree(ROOT / "tools", directory / "tools")
    for name in ("Makefile", ".python-version", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, directory)
    return directory


@pytest.fixture
def run_make(project, mocks):
    def run(*variables, target="sources"):
        return subprocess.run(
            ["make", target, *variables],
            cwd=project,
            env={"PATH": f"{mocks}/bin:{mocks}/later-bin", "MOCK_DIRECTORY": str(mocks)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    return run


def assert_installed(process, venv_directory, version=VERSION):
    assert process.returncode == 0, process.stdout
    assert f"version={version}\n" in (venv_directory / "bin/python").read_text()
    assert (venv_directory / "pip.log").read_text().count("requirements.txt") == 1


def test_installed_python_is_found_and_used_once(project, mocks, run_make):
    write_python(mocks / f"bin/python{VERSION}", VERSION)
    assert_installed(run_make(), project / ".venv")
    assert_installed(run_make(), project / ".venv")
    assert not (project / ".venv-uv").exists()


def test_python_behind_a_shim_is_found(project, mocks, run_make):
    write_script(mocks / "bin/python3", MOCK_SHIM)
    write_python(mocks / "versions" / VERSION, VERSION)
    assert_installed(run_make(), project / ".venv")
    assert not (project / ".venv-uv").exists()


def test_failing_shim_does_not_hide_an_installed_python(project, mocks, run_make):
    write_script(mocks / f"bin/python{VERSION}", MOCK_SHIM)
    write_python(mocks / f"later-bin/python{VERSION}", VERSION)
    assert_installed(run_make(), project / ".venv")
    assert not (project / ".venv-uv").exists()


def test_absent_python_is_downloaded_by_a_bootstrapped_uv(project, mocks, run_make):
    write_script(mocks / "bin/python3", MOCK_SHIM)  # fails inside the project
    write_python(mocks / "versions/3.15", "3.15")
    assert_installed(run_make(), project / ".venv")
    assert (project / ".venv-uv/bin/uv").exists()


def test_installed_uv_needs_no_bootstrap(project, mocks, run_make):
    write_script(mocks / "bin/uv", MOCK_UV)
    assert_installed(run_make(), project / ".venv")
    assert not (project / ".venv-uv").exists()


def test_failed_download_is_explained(project, mocks, run_make):
    (mocks / "remote-python").unlink()
    process = run_make()
    assert process.returncode != 0
    assert f"uv could not download Python {VERSION}" in process.stdout
    assert not (project / ".venv").exists()


def test_environment_of_another_python_is_replaced(project, run_make):
    write_venv(project / ".venv", "3.12")
    (project / ".venv/.installed").touch()
    assert_installed(run_make(), project / ".venv")


def test_environment_whose_python_was_uninstalled_is_replaced(project, run_make):
    run_make()
    (project / ".venv/bin/python").unlink()
    assert_installed(run_make(), project / ".venv")


def test_users_own_environment_is_never_deleted(project, run_make):
    write_venv(project / "mine", "3.12")
    process = run_make("VENV=mine")
    assert process.returncode != 0
    assert f"VENV=mine exists, and is not a Python {VERSION} environment" in process.stdout
    assert "version=3.12" in (project / "mine/bin/python").read_text()


def test_python_and_venv_variables_are_used(project, run_make):
    assert_installed(run_make("PYTHON=python3", "VENV=other"), project / "other", "3.15")
    assert_installed(run_make("VENV=other"), project / "other", "3.15")


def test_old_python_is_rejected(project, mocks, run_make):
    write_python(mocks / "bin/python3.13", "3.13")
    process = run_make("PYTHON=python3.13")
    assert process.returncode != 0
    assert f"PYTHON must be {VERSION} or later, but python3.13 is 3.13" in process.stdout
    assert not (project / ".venv").exists()


def test_wheels_are_skipped_for_an_absent_python(project, mocks, run_make):
    write_python(mocks / "bin/python3", VERSION)
    process = run_make(target="wheels")
    assert process.returncode == 0, process.stdout
    assert "Python 3.15 is not installed, so its install tests will be skipped" in process.stdout
    assert [path.name for path in (project / "_build/wheels").iterdir()] == [VERSION]
