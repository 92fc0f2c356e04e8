"""Users' tables.

A reader declares a `schema.Schema`, has `loading.load_table` find those columns in a file or a
DataFrame, and validates them with the methods of `validation.RawTable`. `ratings` is the
shortest example.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
