"""Forecasts on a server: their progress, stopping them, and what they leave alone."""

import re
import time

import pytest

from tableside.forecasting import simulation
from tableside.web import forecast_jobs
from tests.support.servers import Caller


@pytest.fixture
def gm(client):
    return Caller.found(client, "moonlands", example=True)


def job_in(response):
    found = re.search('data-job="([^"]+)"', response.text)
    return found and found[1]


def wait_for(gm, query, words):
    """Ask for a forecast's progress, as its page does, until it shows some words. Return that response."""
    response = gm.page(f"/forecast/progress?{query}")
    while words not in response.text:
        assert job_in(response), response.text
        time.sleep(0.05)
        response = gm.page(f"/forecast/progress?{query}&job={job_in(response)}")
    return response


def test_a_forecast_gives_an_early_estimate_lets_play_go_on_and_can_be_stopped(gm, server):
    before = gm.view()
    early = wait_for(gm, "scene=The glowing cave", "This is an early estimate")
    assert "The heroes win" in early.text
    assert gm.view() == before

    gm.do("post", text="Meanwhile.")
    assert gm.get("/prepared/The ferry steps/forecast").status_code == 429
    stopped = gm.page(f"/forecast/stop?scene=The glowing cave&job={job_in(early)}", "POST")
    assert "Stopped after" in stopped.text
    assert not job_in(stopped)

    found = gm.get("/prepared/The ferry steps/forecast", fights=7, seed=3).json()
    fight = server.tables.seat(gm.table, gm.token).prep.fight("The ferry steps")
    assert found["rounds"] == simulation.forecast(fight, 7, 3).rounds


def test_a_forecast_that_the_server_has_forgotten_says_that_it_has_started_again(gm):
    job = job_in(gm.page("/forecast/progress?scene=The glowing cave&job=forgotten"))
    assert "has started again" in gm.page(f"/forecast/progress?scene=The glowing cave&job={job}").text
    gm.page(f"/forecast/stop?scene=The glowing cave&job={job}", "POST")
    assert "has started again" not in gm.page("/forecast/progress?scene=The glowing cave").text


@pytest.mark.long
def test_a_job_is_only_its_own_tables_and_stops_when_its_page_has_gone(gm, client, server, monkeypatch):
    job = job_in(gm.page("/forecast/progress?scene=The glowing cave"))
    other = Caller.found(client, "moonlands")
    assert "Kessa" not in other.page(f"/forecast/progress?job={job}").text
    other.page(f"/forecast/stop?job={job}", "POST")
    running = server.context.forecasts.find(gm.table, job)
    assert not running.is_over
    monkeypatch.setattr(forecast_jobs, "_ABANDONED_AFTER", 0)
    while not running.is_over:
        time.sleep(0.05)
    assert running.is_stopped


@pytest.mark.parametrize(
    ("query", "why"),
    [
        ("change=rule.energize&least=2&most=51", "“Energize” must be a whole number from 0 to 50"),
        ("change=rule.energize", "Give a number for “Energize”"),
        ("change=rule.nothing", "no longer part of this fight"),
    ],
)
def test_a_comparison_that_cannot_be_made_says_why(gm, query, why):
    assert why in gm.page(f"/forecast/progress?scene=The glowing cave&{query}").text


def test_a_magis_own_energy_is_listed_as_an_extra_and_not_as_their_whole_track(gm):
    page = gm.page("/forecast?scene=The glowing cave").text
    assert "Kessa: Extra Energy (now 0)" in page
    assert "Kessa: Length of the Energy track" not in page
