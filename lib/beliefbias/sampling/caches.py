"""The directories in which PyTensor and Numba cache compiled code."""

import atexit
import logging
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

logger = logging.getLogger(__name__)


@cache
def prepare_caches() -> None:
    """Use a temporary directory for the caches if the home directory cannot hold them.

    Both libraries read these settings when they are imported, so call this first.
    """
    home = Path.home()
    if home.is_dir() and os.access(home, os.W_OK):
        return
    logger.info("%s is not writable, so compiled code is not kept between runs.", home)
    directory = tempfile.mkdtemp(prefix="beliefbias-")
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    # The last of two values for a flag wins, so the user's own setting stays.
    flags = os.environ.get("PYTENSOR_FLAGS", "")
    os.environ["PYTENSOR_FLAGS"] = f"base_compiledir='{directory}',{flags}"
    os.environ.setdefault("NUMBA_CACHE_DIR", directory)
