import msgspec
import pytest

from tableside.engine.audience import EVERYONE, GM_ONLY, Audience
from tableside.engine.encoding import json_decoder, to_json
from tableside.engine.seats import Seat

ANN, BEN, BOTH = Audience(["s2"]), Audience(["s3"]), Audience(["s3", "s2"])


@pytest.mark.parametrize(("audience", "stored"), [(EVERYONE, b"null"), (GM_ONLY, b"[]"), (BOTH, b'["s3","s2"]')])
def test_it_is_stored_as_the_releases_stored_it(audience, stored):
    assert to_json(audience) == stored
    assert json_decoder(Audience).decode(stored) == audience


@pytest.mark.parametrize("stored", [b'"s2"', b"[2]", b"{}", b"false"])
def test_anything_else_is_refused(stored):
    with pytest.raises(msgspec.ValidationError):
        json_decoder(Audience).decode(stored)


def test_the_gm_is_in_every_audience_and_a_spectator_only_in_a_public_one():
    gm, spectator = Seat(id="s1", name="GM", gm=True), Seat(id="", name="Spectator")
    assert GM_ONLY.includes(gm)
    assert EVERYONE.includes(spectator)
    assert not BOTH.includes(spectator)


def test_audiences_combine_as_sets():
    assert ANN | BEN == BOTH
    assert ANN & BEN == GM_ONLY
    assert ANN & EVERYONE == ANN
    assert ANN | EVERYONE == EVERYONE
    assert BOTH.covers(ANN)
    assert not BOTH.covers(EVERYONE)
