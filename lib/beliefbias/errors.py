"""The exceptions that the package raises in place of a result."""


class InputError(ValueError):
    """A file, model or argument is invalid, or an output cannot be written.

    The message says what to change. The command exits with status 2.
    """


class ConvergenceError(RuntimeError):
    """A fit did not converge, so it has no estimates.

    The message says what to try. The command exits with status 3.
    """
