from rocksense.backend.service import Service

SERVICE = Service.of("crack")
