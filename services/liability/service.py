from rocksense.backend.service import Service
from rocksense.services.liability import batches, curves, grades, rulings, sources

SERVICE = Service.of("liability", grades, curves, rulings, sources, batches)
