"""Every webhook here points at a receiver that its test has started on loopback."""

import json
import re
import time
from pathlib import Path

from deploy.processes import wait_until
from tests.live_fixtures import OpenStream, blocks_of, webhook


def deliveries(api, made, **filters):
    return list(api.items(f"/v1/webhooks/{made['id']}/deliveries", **filters))


def is_genuine(secret, headers, body):
    """The manual's own check."""
    manual, names = (Path(__file__).parents[2] / "docs/live.md").read_text(encoding="utf-8"), {}
    exec(re.search(r"```python\n(# receive\.py.*?)```", manual, re.DOTALL)[1], names)
    return names["is_genuine"](secret, headers, body)


def test_an_alarm_is_announced_signed_while_another_webhook_is_dead(api, rig):
    with webhook(api, lambda count: None) as (dead, unanswered), webhook(api) as (made, requests):
        api.post(f"/v1/webhooks/{dead['id']}/test")
        wait_until(lambda: unanswered, "the dead receiver to be called", 10)
        stream = OpenStream(api, rig.models["auto"], name="aD8-1")
        stream.send_all(blocks_of(rig.samples, 10**6))
        alarm = stream.alarms()[-1]
        api.post(f"/v1/failure/alarms/{alarm['id']}/acknowledge")

        def about_it():
            return [each for each in requests if json.loads(each[2])["data"]["id"] == alarm["id"]]

        wait_until(lambda: len(about_it()) == 2, "both messages", 10)
        assert all(each["last_error"] is None for each in deliveries(api, dead))  # Its first try has not even ended.
    assert [json.loads(body)["type"] for _, _, body in about_it()] == ["alarm.raised", "alarm.acknowledged"]
    _, headers, body = about_it()[0]
    assert json.loads(body)["id"] == headers["webhook-id"] and json.loads(body)["data"]["stream_name"] == "aD8-1"
    assert is_genuine(made["secret"], headers, body)
    assert not is_genuine(made["secret"], headers, body + b" ") and not is_genuine(dead["secret"], headers, body)


def test_a_message_is_retried_under_one_id_given_up_visibly_and_never_redirected(api):
    with webhook(api, lambda count: {1: 500, 2: 307}.get(count, 200), attempts=2) as (made, requests):
        started, sent = time.monotonic(), api.post(f"/v1/webhooks/{made['id']}/test")
        [failed] = wait_until(lambda: deliveries(api, made, status="given_up"), "the second try", 20)
        assert time.monotonic() - started > 1
        assert failed["attempts"] == 2 and "Redirects are not followed" in failed["last_error"]
        api.post(f"/v1/webhooks/deliveries/{sent['id']}/retry")
        wait_until(lambda: deliveries(api, made, status="delivered"), "the third try", 20)
    assert [(path, headers["webhook-id"]) for path, headers, _ in requests] == [("/hook", sent["id"])] * 3


def test_webhooks_are_for_admins_and_their_secret_is_shown_once(api, keys, server):
    with webhook(api) as (made, _):
        body = {"name": "again", "url": made["url"]}
        assert api.http.post("/v1/webhooks", json=body, headers=keys["operator"]).status_code == 403
        assert api.http.get("/v1/webhooks", headers=keys["operator"]).status_code == 403
        assert api.http.post("/v1/webhooks", json={**body, "url": "nowhere"}).json()["code"] == "bad_url"
        api.post(f"/v1/webhooks/{made['id']}/test")
        shown = [api.get("/v1/webhooks"), wait_until(lambda: deliveries(api, made, status="delivered"), "it", 20)]
    assert made["id"] in str(shown) and made["secret"] not in str(shown)
    assert not any(made["secret"] in each.log.read_text(errors="replace") for each in server.processes.values())
