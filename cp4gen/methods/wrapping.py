"""A wrapper is a method that holds another in its field `method`."""

from collections.abc import Iterator

from cp4gen.errors import InputError
from cp4gen.sets import Method


def check_method(method: object) -> None:
    if isinstance(method, type) or not callable(getattr(method, "fit", None)):
        raise InputError(f"{method!r} is not a method. Give one such as CP4Gen(k=3) or PCP().")


def layers(method: Method) -> Iterator[Method]:
    """The method, and then each that it wraps."""
    yield method
    if (inner := getattr(method, "method", None)) is not None:
        yield from layers(inner)


def core_of(method: Method) -> Method:
    return list(layers(method))[-1]
