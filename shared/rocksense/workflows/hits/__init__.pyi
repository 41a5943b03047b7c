from .listing import HitList as HitList
from .listing import HitSettings as HitSettings
from .listing import find_hits as find_hits
