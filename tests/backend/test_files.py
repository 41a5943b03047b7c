import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from rocksense.backend.files import StoredFile
from rocksense.backend.store import FolderStore


class RemoteStore(FolderStore):
    def local_path(self, key):
        return None


@given(
    content=st.binary(min_size=1, max_size=200),
    part_bytes=st.integers(7, 60),
    reads=st.lists(st.tuples(st.integers(0, 220), st.integers(-1, 220)), max_size=5),
    kind=st.sampled_from([FolderStore, RemoteStore]),
)
def test_any_range_of_a_file_in_parts_is_that_range_of_its_bytes(tmp_path_factory, content, part_bytes, reads, kind):
    folder = tmp_path_factory.mktemp("store")
    store, starts = kind(folder), range(0, len(content), part_bytes)
    for start in starts:
        store.put(f"parts/{start}", content[start : start + part_bytes])
    backend = SimpleNamespace(store=store, cache_dir=folder / "cache")
    file = StoredFile("id", "a.bin", len(content), part_bytes, [f"parts/{start}" for start in starts], backend)
    for start, length in reads:
        with file.open() as handle:
            handle.seek(start)
            assert handle.read(length) == content[start : None if length < 0 else start + length]
    assert file.path().read_bytes() == content


def test_threads_that_read_one_block_together_fetch_it_once(tmp_path):
    fetches = []

    class SlowStore(RemoteStore):
        def get(self, *arguments):
            fetches.append(arguments)
            time.sleep(0.05)
            return super().get(*arguments)

    store = SlowStore(tmp_path)
    store.put("parts/0", b"abcd")
    file = StoredFile("id", "a.bin", 4, 4, ["parts/0"], SimpleNamespace(store=store))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: file.open().read(), range(4))) == [b"abcd"] * 4
    assert len(fetches) == 1
