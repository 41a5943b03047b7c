from rocksense.backend.service import Service
from rocksense.services.failure import hits, predictions

SERVICE = Service.of("failure", predictions, hits)
