from tests.fuzzing import fuzz


def test_schemathesis_finds_no_fault(suite, tmp_path):
    """This file's name sorts last: the fuzzer leaves the shared suite in no state for other tests."""
    fuzz(suite, tmp_path)
