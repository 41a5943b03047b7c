from rocksense.backend.service import Service
from rocksense.services.failure import predictions

SERVICE = Service.of("failure", predictions)
