"""The store in MinIO, or any other server that takes plain S3 calls."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.deleteobjects import DeleteObject
from minio.error import MinioException, S3Error

from rocksense.backend.settings import SuiteSettings
from rocksense.backend.store import MissingObjectError, Store
from rocksense.errors import UnavailableError

_ONE_REQUEST_BYTES = 2**30  # The client would cut anything over 5 MiB into a multipart upload.


@contextmanager
def _calling(key: str) -> Iterator[None]:
    try:
        yield
    except (MinioException, urllib3.exceptions.HTTPError) as error:
        if isinstance(error, S3Error) and error.code == "NoSuchKey":
            raise MissingObjectError(key) from error
        reason = f"refused the call ({error.code})" if isinstance(error, S3Error) else "does not answer"
        raise UnavailableError(f"The object store {reason}.") from error


class S3Store(Store):
    def __init__(self, settings: SuiteSettings) -> None:
        url = urlsplit(settings.s3_url)
        self._bucket = settings.s3_bucket
        # The client's own default waits five minutes and retries five times; callers here retry by themselves.
        connections = urllib3.PoolManager(
            timeout=urllib3.Timeout(connect=5, read=60), maxsize=16, retries=1, ca_certs=os.environ.get("SSL_CERT_FILE")
        )
        self._client = Minio(
            endpoint=url.netloc,
            access_key=settings.s3_access_key,
            secret_key=settings.s3_secret_key.get_secret_value(),
            secure=url.scheme == "https",
            region=settings.s3_region,
            http_client=connections,
        )

    def put(self, key: str, content: bytes) -> None:
        with _calling(key):
            self._client.put_object(self._bucket, key, io.BytesIO(content), len(content), part_size=_ONE_REQUEST_BYTES)

    def get(self, key: str, start: int = 0, length: int | None = None) -> bytes:
        with _calling(key):
            response = self._client.get_object(self._bucket, key, offset=start, length=length or 0)
            try:
                return response.read()
            finally:
                response.release_conn()

    def list_keys(self, prefix: str = "") -> Iterator[str]:
        with _calling(prefix):
            for each in self._client.list_objects(self._bucket, prefix=prefix, recursive=True):
                yield str(each.object_name)

    def delete(self, prefix: str) -> None:
        with _calling(prefix):
            failures = list(self._client.remove_objects(self._bucket, map(DeleteObject, self.list_keys(prefix))))
        if failures:
            raise UnavailableError(f"The object store did not delete {failures[0].name} ({failures[0].code}).")

    def prepare(self) -> None:
        if not self.is_ready():
            with _calling(self._bucket):
                self._client.make_bucket(self._bucket)

    def is_ready(self) -> bool:
        with _calling(self._bucket):
            return self._client.bucket_exists(self._bucket)
