import pytest


@pytest.mark.parametrize(
    "command",
    [
        ("liability", "grade"),
        ("failure", "train"),
        ("crack", "train"),
        ("failure", "features"),
        ("preview",),
        ("report",),
    ],
)
def test_no_command_writes_over_its_input(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "only-copy.csv").write_text("a year of tests")
    assert "would overwrite" in cli(*command, "only-copy.csv", "-o", tmp_path / "only-copy.csv").err
    assert (tmp_path / "only-copy.csv").read_text() == "a year of tests"


@pytest.mark.parametrize(
    ("output", "cause"), [("typo/a.csv", "does not exist"), ("a.docx", "end the name in"), (".", "is a folder")]
)
def test_a_bad_output_is_refused_before_the_input_is_read(cli, tmp_path, output, cause):
    assert cause in cli("failure", "predict", "missing.wav", "--model", "missing.model", "-o", tmp_path / output).err
