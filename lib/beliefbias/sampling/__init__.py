"""The only package that runs a sampler, and the diagnostics of its draws."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
