from rocksense.backend.service import Service
from rocksense.services.trainer import crack, failure, liability, registry

SERVICE = Service.of("trainer", failure, liability, crack, registry)
