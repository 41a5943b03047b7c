import json
import re
import subprocess

import pytest

from deploy import local
from deploy.processes import wait_until


def printed_by(demo):
    log = demo.processes["embedded"].log
    return wait_until(lambda: "Ctrl-C" in (text := log.read_text()) and text, "the examples", 300)


def test_the_demo_says_what_is_missing_and_adds_it_at_the_next_start(tmp_path, request):
    with local.embedded(
        tmp_path, command="demo", HF_HOME=str(tmp_path), HF_HUB_OFFLINE="1", ROCKSENSE_RESNET_WEIGHTS=""
    ) as demo:
        printed = printed_by(demo)
        assert "The crack type example is missing. ResNet-18's weights are not on this machine" in printed
        assert printed.count("curl ") == 2
        (first_key,) = re.findall(r"/#/\?key=(\S+)", printed)

    request.getfixturevalue("resnet")
    (tmp_path / "server.log").unlink()
    with local.embedded(tmp_path, command="demo") as demo, demo.client() as client:
        requests = re.findall(r"curl .*", printed_by(demo))
        grades, windows, events = (json.loads(subprocess.check_output(f"{each} -s", shell=True)) for each in requests)
        assert grades["rows"][0]["grade"] == "strong"
        assert windows["simulated"] and windows["alarms"]
        assert events["simulated"] and {event["label"] for event in events["events"]} == {"tensile", "shear"}
        assert len(client.get("/v1/models")["items"]) == 2
        with pytest.raises(Exception, match="revoked"):
            demo.client(first_key).get("/v1/me")
