from rocksense.backend.service import Service
from rocksense.services.trainer import crack, failure, liability, registry, reports

SERVICE = Service.of("trainer", failure, liability, crack, registry, reports)
