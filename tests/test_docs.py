"""Run every command and code example in the README and the reference pages."""

import inspect
import pkgutil
import re
import shlex
import tomllib
from functools import cached_property
from pathlib import Path
from types import FunctionType

import pytest
import samples

from beliefbias import cli

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "chapters/reference"
PAGES = [ROOT / "README.md", *sorted(REFERENCE.glob("*.md"))]
CODE_BLOCK = re.compile(r"^ *```(?!`)(?:\{code-block\} )?(\S*)[^\n]*\n(.*?)^ *```$", re.M | re.S)
REPOSITORY_PATH = re.compile(r"(?:^|=)((benchmarks|tests|chapters|\.ci)\b.*|requirements.*)")
SHELL_LANGUAGES = {"bash", "sh", "console"}
DATA_LANGUAGES = {"text", "json", "yaml", "toml", "bibtex"}
# These install, build or test the project, so CI runs them and this test only checks their names.
SETUP_PROGRAMS = {"git", "cd", "make", "pip", "uv", "micromamba", "source", "export", "activate"}
SETUP_PROGRAMS |= {"python", "python3", "py", "jupyter", "jupyter-book"}
SETUP_PROGRAMS |= {"pytest", "ruff", "mypy", "lint-imports", ".ci/run"}
COMMANDS = ["judge", "compare", "stimuli", "power", "reproduce"]
COMMANDS += ["fit strength", "fit ternary", "fit sdt", "fit mpt"]


def check_setup_command(argv):
    """Check that each make target, extra and file that a setup command names exists."""
    program = Path(argv[0]).name
    assert {program, argv[0]} & SETUP_PROGRAMS, f"unknown program {argv[0]}"
    if program == "make":
        defined_targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M)
        targets = {argument for argument in argv[1:] if "=" not in argument}
        assert targets <= set(defined_targets), "unknown make target"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for argument in argv:
        for extras in re.findall(r"\[([\w,]+)\]", argument):
            assert set(extras.split(",")) <= set(project["optional-dependencies"]), "unknown extra"
        for path, _ in REPOSITORY_PATH.findall(argument):
            file_pattern, _, _ = path.partition("::")
            assert list(ROOT.glob(file_pattern)), f"{argument} does not exist"


def split_commands(block):
    """Yield each command of a shell block as arguments, without its environment variables."""
    for line in block.replace("\\\n", " ").splitlines():
        for command in line.removeprefix("$ ").split("&&"):
            posix_command = re.sub(r"(?<=\w)\\(?=\w)", "/", command)
            argv = shlex.split(posix_command, comments=True)
            while argv and re.match(r"[A-Z_]+=", argv[0]):
                del argv[0]
            if argv:
                yield argv


def run_shell_block(block, capsys):
    """Run a block's beliefbias commands, check its other commands, and return standard output."""
    stdout = ""
    for argv in split_commands(block):
        if Path(argv[0]).name != "beliefbias":
            check_setup_command(argv)
            continue
        capsys.readouterr()
        status = cli.main(argv[1:])
        captured = capsys.readouterr()
        assert status == 0, f"{shlex.join(argv)} exited with status {status}\n{captured.err}"
        assert captured.out or captured.err
        stdout += captured.out
    return stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    samples.write_samples(tmp_path)
    namespace = {"__name__": "example"}
    stdout = ""
    for language, block in CODE_BLOCK.findall(page.read_text(encoding="utf-8")):
        directive_options = dict(re.findall(r"^:([\w-]+): *(.*)$", block, re.M))
        caption = directive_options.get("caption")
        body = re.sub(r"\A(:[\w-]+:.*\n)+\n?", "", block)
        if caption == "Output":  # of the preceding shell block
            expected_lines = set(body.splitlines()) - {"...", ""}
            assert expected_lines <= set(stdout.splitlines())
        elif caption and language == "text":  # an input file for later examples
            (tmp_path / caption).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(compile(body, page.name, "exec"), namespace)
        elif language in SHELL_LANGUAGES:
            stdout = run_shell_block(body, capsys)
        else:
            is_directive = language.startswith("{")
            assert is_directive or language in DATA_LANGUAGES, f"unknown language of:\n{body}"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("beliefbias judge XX9", "exited with status 2"),
        ("make bok", "unknown make target"),
        ("pip install .[bok]", "unknown extra"),
        ("python benchmarks/none.py", "does not exist"),
        ("beliefbais judge AI1", "unknown program"),
    ],
)
def test_a_wrong_example_fails(command, expected, capsys):
    with pytest.raises(AssertionError, match=expected):
        run_shell_block(command, capsys)


def test_the_commands_page_lists_exactly_the_real_options(capsys):
    for command in COMMANDS:
        assert cli.main([*command.split(), "--help"]) == 0
    real_flags = set(re.findall(r"^  (?:-h, )?(--[a-z-]+)", capsys.readouterr().out, re.M))
    page = (REFERENCE / "commands.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`(--[a-z-]+)", page)) == real_flags


def find_reference_entries(directive):
    page = (REFERENCE / "api.md").read_text(encoding="utf-8")
    names = re.findall(rf"\.\. {directive}:: ([\w.]+)", page)
    assert names
    return names


@pytest.mark.parametrize("function_name", find_reference_entries("autofunction"))
def test_a_function_in_the_reference_documents_its_parameters(function_name):
    function = pkgutil.resolve_name(function_name)
    _, _, section = inspect.getdoc(function).partition("Parameters\n----------\n")
    entries = [line for line in section.splitlines() if not line.startswith(" ")]
    documented_names = set(re.findall(r"\w+", " ".join(entries)))
    assert inspect.signature(function).parameters.keys() <= documented_names


@pytest.mark.parametrize("class_name", find_reference_entries("autoclass"))
def test_a_class_in_the_reference_has_annotations_that_sphinx_can_read(class_name):
    # A name that is imported only under TYPE_CHECKING raises NameError here, and in the build.
    documented_class = pkgutil.resolve_name(class_name)
    inspect.get_annotations(documented_class)
    for name, member in vars(documented_class).items():
        match member:
            case property(fget=function) | cached_property(func=function):
                inspect.signature(function)
            case FunctionType() if not name.startswith("_"):
                inspect.signature(member)
