from rocksense.backend.service import Service
from rocksense.services.ingest import files, pairings, previews, specimens, uploads, waveforms

SERVICE = Service.of("ingest", files, uploads, specimens, previews, pairings, waveforms)
