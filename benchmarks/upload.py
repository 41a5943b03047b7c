"""A 2 GB upload through the gateway, beside the same file put straight into MinIO."""

import os
import sys
import tempfile
import time
from pathlib import Path

import psutil
from minio import Minio

from benchmarks.harness import megabytes, report, sampling
from deploy.local import Suite
from rocksense.formats.source import LocalFile


def main():
    size = 200_000_000 if "--quick" in sys.argv else 2_000_000_000
    with tempfile.TemporaryDirectory() as scratch, Suite(Path(scratch)) as suite:
        suite.start(["gateway", "ingest"])
        file, client = Path(scratch, "recording.bin"), suite.client()
        with file.open("wb") as handle:
            for _ in range(size // 10_000_000):
                handle.write(os.urandom(10_000_000))
        client.upload(__file__)
        minio = Minio(
            endpoint=f"127.0.0.1:{suite.ports['minio']}",
            access_key="rocksense",
            secret_key=suite.secrets["MINIO_PASSWORD"],
            secure=False,
        )
        watched = {name: suite.processes[name].family for name in ("gateway", "ingest", "minio")}
        watched["client"] = lambda: [psutil.Process()]
        ours, direct, growths = [], [], []
        for _ in range(3):
            os.sync()
            with sampling(lambda: {name: megabytes(family()) for name, family in watched.items()}, 0.2) as sizes:
                start, source = time.perf_counter(), LocalFile(file)
                job_id = client.send_parts(source, source.sha256())
                ours.append(time.perf_counter() - start)
                file_id = client.result(job_id)["file_id"]
            growths.append({name: max(each[name] for each in sizes) - sizes[0][name] for name in watched})
            client.request("DELETE", f"/v1/files/{file_id}")
            os.sync()
            start = time.perf_counter()
            minio.fput_object("rocksense", "direct", str(file))
            direct.append(time.perf_counter() - start)
            minio.remove_object("rocksense", "direct")
    detail = f"{min(ours):.1f} s with the client's hashing, {min(direct):.1f} s direct"
    report(
        f"Upload of {size / 1e9:g} GB, against a direct put", min(direct) / min(ours), "×", at_least=0.5, detail=detail
    )
    most = {name: max(growth[name] for growth in growths) for name in watched}
    detail = ", ".join(f"{name} {growth:.0f}" for name, growth in most.items())
    report("Most that a process grew meanwhile", max(most.values()), "MB", at_most=200, detail=detail)


if __name__ == "__main__":
    main()
