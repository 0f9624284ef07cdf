"""Generated requests get no 500, and answers that fit the OpenAPI document."""

import os

import hypothesis
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from graphmem.serve.access import Binding, Tokens
from graphmem.serve.rest import create_app

EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", 4))
SCOPE_FIELDS = ("user_id", "app_id", "app_ids")


def aim(case, ids):
    """At the token's scope and at ids that exist, so that the request gets past the guards."""
    for part in (case.query, case.body):
        for name in SCOPE_FIELDS if isinstance(part, dict) else ():
            part.pop(name, None)
    for part in (case.path_parameters, case.body):
        if isinstance(part, dict):
            part.update({name: ids[name] for name in ids if name in part})


def test_generated_requests_find_no_server_error(scripted, user):
    app = create_app(scripted, Tokens({"k3y": Binding(app_id=user, user_id=user)}))
    schema = schemathesis.openapi.from_asgi("/openapi.json", app)
    schema.config.generation.update(with_security_parameters=False)
    statuses, ids = set(), {"scope": {}}
    for operation in schema.get_all_operations():
        [added] = scripted.add(
            f"My task is {operation.ok().label}", app_id=user, user_id=user
        ).decisions
        ids.update({"memory_id": added.memory_id, "verdict_id": added.verdict_id})

        @hypothesis.settings(
            max_examples=EXAMPLES,
            suppress_health_check=list(hypothesis.HealthCheck),
            phases=[hypothesis.Phase.generate],
        )
        @hypothesis.given(operation.ok().as_strategy())
        def send(case):
            aim(case, ids)
            response = case.call(headers={"Authorization": "Bearer k3y"})
            case.validate_response(
                response, checks=[not_a_server_error, response_schema_conformance]
            )
            statuses.add(response.status_code)

        send()
    assert statuses >= {200, 400}
