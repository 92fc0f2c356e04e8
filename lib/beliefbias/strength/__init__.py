"""Tessler's model of argument strength, its pragmatic extensions, and their fits to data."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
