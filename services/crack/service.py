from rocksense.backend.service import Service
from rocksense.services.crack import clips, labels, predictions, streams

SERVICE = Service.of("crack", predictions, clips, labels, streams)
