"""The route that sorts uploaded files into specimens."""

from fastapi import APIRouter
from pydantic import Field

from rocksense.backend.files import stored_files
from rocksense.backend.http.routing import WithBackend
from rocksense.backend.schemas import Body, Reply, Sha256
from rocksense.workflows.pairing import pair_files

router = APIRouter(prefix="/v1/pairings", tags=["Specimens"])


class PairingRequest(Body):
    file_ids: list[Sha256] = Field(min_length=1, max_length=5000)


class PairedFiles(Reply):
    name: str
    recording_ids: list[Sha256]
    load_log_id: Sha256 | None
    from_table: bool
    clock_offset_s: float | None
    end_s: float | None


class Pairing(Reply):
    specimens: list[PairedFiles]
    unused_ids: list[Sha256]
    errors: list[str]
    """What is wrong with rows of a SPECIMENS table. Their files are paired by name."""


@router.post("")
def pair_uploaded_files(body: PairingRequest, backend: WithBackend) -> Pairing:
    """Propose specimens, by a SPECIMENS table among the files or else by the files' names. Nothing is saved."""
    pairs, unused, errors = pair_files(stored_files(backend, list(dict.fromkeys(body.file_ids))))
    specimens = [
        PairedFiles(
            name=pair.name,
            recording_ids=[file.sha256() for file in pair.recording],
            load_log_id=pair.load_log.sha256() if pair.load_log else None,
            from_table=pair.from_table,
            clock_offset_s=pair.clock_offset_s,
            end_s=pair.end_s,
        )
        for pair in pairs
    ]
    return Pairing(specimens=specimens, unused_ids=[file.sha256() for file in unused], errors=errors)
