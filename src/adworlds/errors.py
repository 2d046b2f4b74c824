"""The errors that users are meant to read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used.

    Parameters
    ----------
    message : str
        It names the cause, in a line or two.

    Examples
    --------
    >>> adworlds.load_world("edtec")
    Traceback (most recent call last):
    adworlds.errors.InputError: unknown world 'edtec'; did you mean 'edtech'?
    """


class FitError(InputError):
    """A model cannot be fitted to these rows. A study counts it as a failed fit."""


class NoAnswer(InputError):
    """A reading asks for an ability that the model lacks. A study marks it, and counts no failure."""


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    by_case = {str(choice).casefold(): str(choice) for choice in known}
    nearest = get_close_matches(str(name).casefold(), by_case, n=1)
    if nearest:
        hint = f"did you mean {by_case[nearest[0]]!r}?"
    elif by_case:
        hint = "choose from " + ", ".join(list(by_case.values())[:24])
    else:
        hint = "there are none"
    return InputError(f"unknown {what} {str(name)[:80]!r}; {hint}")


@contextmanager
def within(place: object) -> Iterator[None]:
    """Prefix any input error with where it arose, such as a file or a node."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None
