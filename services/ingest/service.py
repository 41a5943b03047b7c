from rocksense.backend.service import Service
from rocksense.services.ingest import files, previews, specimens, uploads

SERVICE = Service.of("ingest", files, uploads, specimens, previews)
