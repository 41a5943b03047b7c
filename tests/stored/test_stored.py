"""What each release stored must open whole in every later one. Migrate the code; never change these files."""

import json
import shutil
from pathlib import Path

import pytest

import rocksense
from deploy import local
from tests.stored.holdings import KEY, answers, holdings, mine_holdings, state_holdings

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/expected.json"))


def expected(release):
    return json.loads((release / "expected.json").read_text(encoding="utf-8"))


def within(now, then):
    """``now``, less any fields that replies have gained since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: within(now[name], value) for name, value in then.items() if name in now}
    if isinstance(then, list) and isinstance(now, list):
        return [within(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_this_release_has_its_fixtures():
    assert HERE / rocksense.__version__ in RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("kind", ["data", "backup"])
def test_a_data_folder_and_a_backup_open_whole(release, kind, tmp_path, cli):
    if kind == "data":
        shutil.copytree(release / "data", tmp_path / "data")
    else:
        assert cli("restore", release / "backup", "--data-dir", tmp_path / "data").code == 0
    then = expected(release)["server"]
    with local.embedded(tmp_path) as server, server.client(KEY) as client:
        assert all(then.values()) and within(holdings(client), then) == then


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_sources_batches_webhooks_and_a_state_file_open_whole(release, tmp_path):
    folder, then = shutil.copytree(release / "mines", tmp_path / "mines"), expected(release / "mines")
    batch_id = then.pop("batch_id")
    with local.embedded(folder) as server, server.client(KEY) as client:
        now = {"server": mine_holdings(client), "state": state_holdings(folder / "lab.state", batch_id)}
    assert then["state"] and all(then["server"].values()) and within(now, then) == then


@pytest.mark.parametrize(
    "model", sorted(HERE.glob("*/models/*.model")), ids=lambda path: f"{path.parts[-3]}-{path.stem}"
)
def test_a_model_file_gives_the_answers_that_it_gave(model, request):
    if model.name.startswith("crack"):
        request.getfixturevalue("resnet")
    then = expected(model.parents[1])["models"][model.name]
    assert then and answers(model) == pytest.approx(then, abs=1e-3)
    assert rocksense.report(model).startswith("<!")
