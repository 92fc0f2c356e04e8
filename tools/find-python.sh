#!/bin/sh
# Print the path of a Python interpreter of the given version. If none is installed, uv downloads
# one, unless --no-download is given.
#
# Usage: find-python.sh VERSION [--no-download]
set -eu

version=$1
download_option=${2:-}
bootstrap_directory=$(cd "$(dirname "$0")/.." && pwd)/.venv-uv

# Debian's Python lacks ensurepip until python3-venv is installed, and nutpie has no
# free-threaded build.
probe='
import ensurepip, sys, sysconfig
assert "%d.%d" % sys.version_info[:2] == sys.argv[1]
assert not sysconfig.get_config_var("Py_GIL_DISABLED")
print(sys.executable)'

# Try every directory, because a version manager's shim may fail and hide a working interpreter.
IFS=:
for directory in $PATH; do
    for name in "python$version" python3; do
        if PYENV_VERSION=$version "$directory/$name" -I -c "$probe" "$version" 2>/dev/null; then
            exit 0
        fi
    done
done
unset IFS

# Outside the project, a shim does not follow .python-version to a Python that is absent.
cd /

uv=uv
if ! uv --version >/dev/null 2>&1; then
    uv=$bootstrap_directory/bin/uv
fi

find_with_uv() {
    "$uv" python find --managed-python --system --no-project "$version"
}

download_with_uv() {
    if ! "$uv" --version >/dev/null 2>&1; then
        python3 -m venv --clear "$bootstrap_directory" || return
        "$bootstrap_directory/bin/python" -m pip install --quiet --only-binary :all: uv || return
    fi
    "$uv" python install --no-bin "$version"
}

if find_with_uv 2>/dev/null; then
    exit 0
fi
if [ "$download_option" = --no-download ]; then
    exit 1
fi
echo "Python $version is not installed. Downloading it with uv." >&2
if ! download_with_uv >&2; then
    echo "uv could not download Python $version. Install it and put it on PATH, or pass its" \
        "path: make PYTHON=/path/to/python$version" >&2
    exit 1
fi
find_with_uv
