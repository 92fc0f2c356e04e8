"""The lexical rules that model files and restriction files share."""

import re

from beliefbias.errors import InputError

MAX_CHARACTERS = 2_000_000
MAX_FILE_BYTES = 4 * MAX_CHARACTERS
MAX_NAME_LENGTH = 200

NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
NAME = r"(?:[^\W\d]|\.(?=[^\W\d]))[\w.]*"
QUOTED = r"""(?<!\S)(?:"[^"]{1,200}"|'[^']{1,200}')(?!\S)"""

# Word processors replace minus signs and quotes. DOS programs end a file with Ctrl-Z.
_PLAIN_CHARACTERS = str.maketrans("\u2212\u2013\u201c\u201d", '--""', "\ufeff\x1a")
_CONTENT = re.compile(rf"(?:{QUOTED}|[^#])*+")


def split_content_lines(text: str, source: str) -> list[tuple[int, str]]:
    """Split text into numbered lines, without comments, blank lines or repeated spaces.

    Parameters
    ----------
    text
        The content of a model file or a restriction file.
    source
        The text's name in error messages.

    Returns
    -------
    list of (int, str)
        Each line's number, from 1, and its content.

    Raises
    ------
    InputError
        If the text or one name in it is longer than its limit.
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{source} has more than {MAX_CHARACTERS:,} characters, the limit.")
    if re.search(rf"(?<!\w)\w{{{MAX_NAME_LENGTH + 1}}}", text):
        raise InputError(
            f"{source} has a name or number of over {MAX_NAME_LENGTH} characters, the limit."
        )
    lines = []
    for line_number, line in enumerate(text.translate(_PLAIN_CHARACTERS).splitlines(), 1):
        words = _CONTENT.findall(line)[0].split()
        if words:
            lines.append((line_number, " ".join(words)))
    return lines
