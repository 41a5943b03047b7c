"""The manual's `sh` and `python` blocks run, in the order of their page. Commands in other blocks are parsed."""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from typer.main import get_command

import rocksense
from deploy.local import BIN
from rocksense import failure
from rocksense.cli.main import app
from rocksense.workflows.liability.model import PUBLISHED_ROWS

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCKS = {name: re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE) for name, text in PAGES.items()}
#: These are a part of the source, and whole programs that tests/api runs.
NOT_SCRIPTS = ("router = ", "# send.py", "# receive.py")
SCRIPTS = {
    name: [(kind, code) for kind, code in blocks if kind in ("sh", "python") and not code.startswith(NOT_SCRIPTS)]
    for name, blocks in BLOCKS.items()
}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    folder = ROOT if name == "README.md" else ROOT / "docs"
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name]):
        assert (folder / path).exists(), path
        headings = re.findall(r"^#+ (.*)", PAGES.get(Path(path or name).name, ""), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_command_and_option_in_the_manual_exists():
    root = get_command(app)
    code = "\n".join(code for blocks in BLOCKS.values() for kind, code in blocks if kind != "python")
    lines = re.findall(r"(?:^|\| |migrate )rocksense (.*)", code.replace("\\\n", " "), re.MULTILINE)
    assert len(lines) > 30
    for line in lines:
        command, words = root, shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= known, line


@pytest.fixture(scope="module")
def desk(tmp_path_factory, embedded_server):
    """The files that the examples take a user to have, and the names that they take to be set."""
    folder = tmp_path_factory.mktemp("desk")
    failure.write_examples(folder, count=3, duration_s=2).rename(folder / "specimens.csv")
    for name in ("new.wav", "test.wav"):
        shutil.copy(folder / "simulated-1.wav", folder / name)
    shutil.copy(ROOT / "tests/inputs/office-sheet.xlsx", folder / "samples.xlsx")
    shutil.copy(PUBLISHED_ROWS, folder / "graded.csv")
    shutil.copy(folder / "simulated-1.csv", folder / "test.csv")
    (folder / "curves.csv").write_text("curve,seam,diameter_mm\nsimulated-1.csv,A,50\nsimulated-2.csv,A,50\n")
    with closing(sqlite3.connect(folder / "lab.sqlite")) as lab:
        lab.executescript(
            "CREATE TABLE samples (id INTEGER PRIMARY KEY, dt_ms REAL, wet REAL, ke REAL, strength REAL);"
            "INSERT INTO samples VALUES (1, 38, 6.4, 7.1, 21500);"
        )
    with embedded_server.client() as client:
        files = [
            [client.upload(folder / f"simulated-{number}.{kind}") for kind in ("wav", "csv")] for number in (1, 2, 3)
        ]
        bodies = [
            {"recording": {"file_ids": [wav]}, "load_log": {"file_id": log}, "clock_offset_s": 0} for wav, log in files
        ]
        ids = [client.post("/v1/specimens", {"name": f"S{at}", **body})["id"] for at, body in enumerate(bodies)]
    return folder, {"rocksense": rocksense, "url": embedded_server.url, "key": embedded_server.key, "ids": ids}


@pytest.mark.skipif(not (shutil.which("bash") and shutil.which("curl")), reason="the examples need bash and curl")
@pytest.mark.parametrize("name", [name for name, scripts in SCRIPTS.items() if scripts])
def test_the_examples_run(name, desk, tmp_path, monkeypatch, request):
    if name in ("crack.md", "api.md"):
        request.getfixturevalue("resnet")
    folder, names = shutil.copytree(desk[0], tmp_path / "desk"), dict(desk[1])
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    for variable, value in (("ROCKSENSE_URL", "url"), ("ROCKSENSE_KEY", "key")):
        monkeypatch.setenv(variable, names[value])
    for kind, written in SCRIPTS[name]:
        code = re.sub(r"postgresql://[^'\"]+", f"sqlite:///{folder / 'lab.sqlite'}", written)
        code = code.replace("http://127.0.0.1:8000", names["url"])
        if kind == "python":
            exec(code, names)
        else:
            outcome = subprocess.run(
                ["bash", "-e", "-o", "pipefail", "-c", code], capture_output=True, text=True, check=False
            )
            assert outcome.returncode == 0, f"{written}\n{outcome.stdout[-500:]}\n{outcome.stderr}"
            assert '"about:blank"' not in outcome.stdout, outcome.stdout
