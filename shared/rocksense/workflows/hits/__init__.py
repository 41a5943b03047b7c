"""Classic acoustic emission: a recording's hits, their features and their b-value. Names load on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
