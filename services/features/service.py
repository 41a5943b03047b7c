from rocksense.backend.service import Service
from rocksense.services.features import extract

SERVICE = Service.of("features", extract)
