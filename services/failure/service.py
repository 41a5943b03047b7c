from rocksense.backend.service import Service
from rocksense.services.failure import alarms, hits, predictions, streams, webhooks

SERVICE = Service.of("failure", predictions, hits, streams, alarms, webhooks)
