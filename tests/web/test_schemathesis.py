"""Whatever the OpenAPI description allows, and whatever it does not, gets no 500."""

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.support.servers import Caller

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def description(server):
    # A stream never ends by itself, and has tests of its own.
    return schemathesis.openapi.from_url(f"{server.url}/api/v1/schema/openapi.json").exclude(path_regex="/events$")


@pytest.fixture(scope="module")
def gm(server):
    with httpx.Client(base_url=server.url) as client:
        caller = Caller.found(client, example=True)
        # The ones left out would end this caller's access, and every later request would be refused unread.
        caller.actions = [
            action["id"]
            for action in caller.view()["actions"]
            if action["id"] not in ("archive", "replace_link", "replace_links")
        ]
        return caller


@settings(derandomize=True, max_examples=400, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_no_request_gets_a_500(description, gm, data):
    operation = data.draw(st.sampled_from([found.ok() for found in description.get_all_operations()]))
    can_be_wrong = bool(operation.body or operation.query)
    mode = data.draw(st.sampled_from(list(schemathesis.GenerationMode)[: 1 + can_be_wrong]))
    case = data.draw(operation.as_strategy(generation_mode=mode))
    pick = len(repr(case.body))
    if pick % 5 and case.path_parameters:
        case.path_parameters["id"] = gm.table
    if pick % 3 and isinstance(case.body, dict):
        real = {"action": gm.actions[pick % len(gm.actions)], "game": "2d6", "invite": gm.invite}
        case.body |= {key: value for key, value in real.items() if key in case.body}
    case.call_and_validate(headers=gm.headers, checks=[not_a_server_error, response_schema_conformance])
