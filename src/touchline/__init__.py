"""Touchline: a video assistant for football.

Each name is imported when it is first used, so that starting costs nothing. `__init__.pyi` is the
one list of them, for type checkers and for the loader.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
