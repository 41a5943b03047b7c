import pytest

from rocksense.formats.source import as_source
from rocksense.workflows.pairing import pair_files


@pytest.fixture
def pair(tmp_path):
    def run(*names, table=None):
        for name in names:
            (tmp_path / name).write_bytes(b"x" * (100 if "wave" in name else 10))
        if table:
            (tmp_path / "list.csv").write_text(table)
        pairs, unused, errors = pair_files([as_source(each) for each in sorted(tmp_path.iterdir())])
        found = {
            each.name: ([file.name for file in each.recording], each.load_log and each.load_log.name) for each in pairs
        }
        return found, [file.name for file in unused], errors, pairs

    return run


def test_names_pair_whatever_their_case_separators_and_words_for_the_content(pair):
    found, unused, *_ = pair(
        *(
            "A1-2_AE.wav",
            "a1_2 load.csv",
            "A12.wav",
            "A12.xlsx",
            "煤3声发射.wav",
            "煤3载荷.csv",
            "B.tradb",
            "B.pridb",
            "B.txt",
        ),
        *("C wave.csv", "C load.csv", "lonely.wav", "photo.jpg", "other.csv"),
    )
    assert found == {
        "A1-2": (["A1-2_AE.wav"], "a1_2 load.csv"),
        "A12": (["A12.wav"], "A12.xlsx"),
        "B": (["B.tradb"], "B.txt"),
        "C": (["C wave.csv"], "C load.csv"),
        "lonely": (["lonely.wav"], None),
        "煤3": (["煤3声发射.wav"], "煤3载荷.csv"),
    }
    assert unused == ["B.pridb", "other.csv", "photo.jpg"]


def test_numbered_files_are_parts_only_under_one_log(pair):
    found, *_ = pair("run_001.wav", "run_002.wav", "run.csv", "s_001.wav", "s_001.csv", "s_002.wav")
    assert found == {
        "run": (["run_001.wav", "run_002.wav"], "run.csv"),
        "s_001": (["s_001.wav"], "s_001.csv"),
        "s_002": (["s_002.wav"], None),
    }


def test_of_two_possible_logs_neither_is_guessed(pair):
    assert pair("a.wav", "a.csv", "a.xlsx")[0] == {"a": (["a.wav"], None)}


def test_a_table_pairs_first_and_gives_the_clocks(pair):
    rows = (
        "one,raw\\X.wav,logs/7.csv,1.5\ntwo,gone.wav,8.csv,\nbad,b.wav,b.csv,soon\np,p/s.wav,7.txt,\nq,q/s.wav,7.txt,\n"
    )
    table = f"specimen,recording,load_log,clock_offset_s\n{rows}"
    found, _, errors, pairs = pair("x.wav", "7.csv", "8.csv", "b.wav", "b.csv", "s.wav", table=table)
    assert (found["one"], found["two"], found["b"]) == ((["x.wav"], "7.csv"), ([], "8.csv"), (["b.wav"], "b.csv"))
    assert found["p"] == found["q"] == ([], None)
    assert (pairs[0].from_table, pairs[0].clock_offset_s, pairs[0].end_s) == (True, 1.5, None)
    assert "soon" in errors[0]
