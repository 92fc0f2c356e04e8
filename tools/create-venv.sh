#!/bin/sh
# Create a virtual environment, or replace one that was made with another version of Python.
#
# Usage: create-venv.sh DIRECTORY VERSION [PYTHON]
# Without PYTHON, the interpreter is the one that find-python.sh gives for VERSION.
set -eu

venv_directory=$1
version=$2
python=${3:-}

get_version() {
    "$1" -I -c 'import sys; print("%d.%d" % sys.version_info[:2])'
}

if [ -n "$python" ]; then
    minimum_version=$version
    version=$(get_version "$python")
    if [ "${version%.*}" -lt 3 ] || [ "${version#*.}" -lt "${minimum_version#*.}" ]; then
        echo "PYTHON must be $minimum_version or later, but $python is $version." >&2
        exit 1
    fi
fi

venv_python=$venv_directory/bin/python
if [ "$(get_version "$venv_python" 2>/dev/null)" = "$version" ]; then
    # An environment made by uv has no pip.
    "$venv_python" -m pip --version >/dev/null 2>&1 || "$venv_python" -m ensurepip
    exit 0
fi

# --clear deletes the directory's contents, so it is limited to the project's own environments.
is_replaceable() {
    [ -f "$venv_directory/pyvenv.cfg" ] || return
    [ "$venv_directory" = .venv ] || ls "$venv_directory"/.installed* >/dev/null 2>&1
}

if [ -n "$(ls -A "$venv_directory" 2>/dev/null)" ]; then
    if ! is_replaceable; then
        echo "VENV=$venv_directory exists, and is not a Python $version environment." \
            "Delete it, or set VENV to another directory." >&2
        exit 1
    fi
    echo "Replacing $venv_directory, which is not a Python $version environment." >&2
fi

if [ -z "$python" ]; then
    python=$(sh "$(dirname "$0")/find-python.sh" "$version")
fi
"$python" -m venv --clear "$venv_directory"
