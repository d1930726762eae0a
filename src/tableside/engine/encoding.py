"""JSON for the engine's types. msgspec handles them all by itself, except `Audience`."""

from typing import Any, TypeVar

import msgspec

from tableside.engine.audience import EVERYONE, Audience

T = TypeVar("T")


def encode_audience(audience: object) -> list[str] | None:
    """Return an audience as JSON holds it: a list of seat ids, or None for everyone.

    Raises `TypeError` for anything that is not an `Audience`.
    """
    if not isinstance(audience, Audience):
        raise TypeError(f"{type(audience).__name__} cannot be written as JSON.")
    return list(audience.seats) if audience.is_private else None


def _decode_audience(kind: type, plain: object) -> Audience:
    """Build an `Audience` from a list of seat ids, or from None for everyone. It refuses any other `kind`."""
    if kind is not Audience:
        raise NotImplementedError(f"{kind.__name__} cannot be read from JSON.")
    return EVERYONE if plain is None else Audience(msgspec.convert(plain, list[str]))


to_json = msgspec.json.Encoder(enc_hook=encode_audience).encode


def to_plain(thing: object) -> Any:
    """Convert a value to dicts, lists, strings and numbers."""
    return msgspec.to_builtins(thing, enc_hook=encode_audience)


def json_decoder(kind: type[T]) -> msgspec.json.Decoder[T]:
    """Return a decoder that reads JSON as a `kind`, including any `Audience` in it.

    The decoder raises `msgspec.ValidationError` if the JSON does not fit.
    """
    return msgspec.json.Decoder(kind, dec_hook=_decode_audience)
