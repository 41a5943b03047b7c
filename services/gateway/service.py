from rocksense.backend.service import Service
from rocksense.services.gateway import jobs, keys, metrics, results

SERVICE = Service.of("gateway", jobs, results, keys, metrics)
