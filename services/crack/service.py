from rocksense.backend.service import Service
from rocksense.services.crack import clips, labels, predictions

SERVICE = Service.of("crack", predictions, clips, labels)
