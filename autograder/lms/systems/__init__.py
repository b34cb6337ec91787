"""To support another LMS, add a file here with a subclass of `Lms`."""

import importlib
import pkgutil

from ..protocol import Lms

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

# By the name that is stored in gradebooks.
SYSTEMS = {kind.name: kind() for kind in sorted(Lms.__subclasses__(), key=lambda kind: kind.rank)}
