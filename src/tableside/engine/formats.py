"""Versions of stored data. Older data is upgraded as it is read, and newer data is refused.

Any change to a stored shape needs an upgrade, even one that does nothing because the new field has a default. That
raises the version. Without it, an older release would drop the new field and write the rest back.
"""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import msgspec

from tableside.engine.encoding import json_decoder, to_json
from tableside.engine.errors import NewerFormat

T = TypeVar("T")
Upgrade = Callable[[dict[str, Any]], None]
"""A function that changes the plain data of one version, in place, into that of the next."""


def only_new_fields(plain: dict[str, Any]) -> None:
    """Do nothing. This is the upgrade to a version that only adds steps, or fields that have defaults."""


class Versions:
    """The chain of upgrades for one stored shape, from version 1. `what` names the data in error messages."""

    def __init__(self, what: str, upgrades: Sequence[Upgrade] = ()) -> None:
        self.what = what
        self.upgrades = upgrades

    @property
    def version(self) -> int:
        """The version that this release writes."""
        return len(self.upgrades) + 1

    def check(self, version: int) -> None:
        """Raise `NewerFormat` if only a later release could have written this version."""
        if version > self.version:
            raise NewerFormat(f"This {self.what} was saved by a newer release of Tableside. Upgrade to open it.")

    def upgrade(self, plain: dict[str, Any], version: int) -> None:
        """Upgrade plain data in place from `version`.

        Raises `NewerFormat`, or `msgspec.ValidationError` if it is damaged.
        """
        self.check(version)
        for upgrade in self.upgrades[max(version, 1) - 1 :]:
            try:
                upgrade(plain)
            except (LookupError, TypeError, AttributeError) as error:
                # A file can hold anything, and an upgrade sees it before its types are checked.
                raise msgspec.ValidationError(f"It is not laid out as version {version} was ({error!r}).") from error

    def upgraded_json(self, stored: str | bytes, version: int) -> str | bytes:
        """Return a stored JSON object upgraded from `version` to the present one. Its own `version` key is not updated.

        It is returned untouched if it is up to date, or if the later versions only add fields. Raises `NewerFormat`, or
        a msgspec error if an upgrade finds it damaged.
        """
        if version == self.version:
            return stored
        self.check(version)
        if all(upgrade is only_new_fields for upgrade in self.upgrades[max(version, 1) - 1 :]):
            return stored
        plain = msgspec.json.decode(stored, type=dict[str, Any])
        self.upgrade(plain, version)
        return msgspec.json.encode(plain)


class JsonFormat(Versions, Generic[T]):
    """A struct that is stored as a JSON object. Its version is under the key `version`, and is 1 if that is missing."""

    def __init__(self, what: str, kind: type[T], upgrades: Sequence[Upgrade] = ()) -> None:
        """Set up the format of the struct type `kind`, and build its decoder. `what` names the data in errors."""
        super().__init__(what, upgrades)
        self.kind = kind
        self._decoder = json_decoder(kind)
        self._start = f'{{"version":{self.version},'

    def is_current(self, stored: str | bytes) -> bool:
        """Whether a string starts with the present version, so that it needs no upgrade.

        This is only a shortcut. It is False for bytes, and for up-to-date JSON that starts in any other way.
        """
        return isinstance(stored, str) and stored.startswith(self._start)

    def load(self, stored: str | bytes) -> T:
        """Decode and upgrade stored JSON. Raises `NewerFormat`, or a msgspec error if the data is damaged."""
        if self.is_current(stored):
            return self._decoder.decode(stored)
        thing = self._decoder.decode(self.upgraded_json(stored, _VERSION.decode(stored).version))
        if hasattr(thing, "version"):
            thing.version = self.version
        return thing

    def dump(self, thing: T) -> str:
        """Encode a struct as JSON. A `version` field of its own is written as it is.

        Any other struct gets the present version added, unless that is 1.
        """
        stored = to_json(thing).decode()
        if self.version > 1 and not hasattr(thing, "version"):
            return self._start + stored[1:]
        return stored

    def round_trip(self, thing: T) -> tuple[str, T]:
        """Encode a struct and decode it again. Return the JSON and the decoded copy.

        msgspec can encode values that it refuses to decode, and storing one of those would lose the game.
        """
        stored = self.dump(thing)
        return stored, self._decoder.decode(stored)


class _Versioned(msgspec.Struct):
    version: int = 1


_VERSION = msgspec.json.Decoder(_Versioned)


class FormerKeys(msgspec.Struct, kw_only=True):
    """Keys that a kind of pack entry used to have. Files that use them are still read, whatever their `format`.

    A subclass declares the keys as its fields, so that they are checked like any others.
    """

    def upgrade(self, entry: Any) -> Any:
        """Return the entry with the same rules under today's keys. A subclass must implement this."""
        raise NotImplementedError
