"""Students choose their files' names. These make them fit to write on any system."""

import itertools
import re
from pathlib import PurePosixPath

_UNSAFE = re.compile(r'[\x00-\x1f\\/:*?"<>|]|[. ]$')


def safe_name(name: str, most_bytes: int = 200) -> str:
    """A name that every file system takes. A long one keeps its end, which gives its type."""
    return _UNSAFE.sub("_", name).encode()[-most_bytes:].decode(errors="ignore")


def free_path(parts: tuple[str, ...], taken: dict[str, str]) -> str:
    """A path that clashes with none in `taken`, even where letter case does not count."""
    path = PurePosixPath()
    for depth, part in enumerate(map(safe_name, parts), 1):
        kind, wanted = "file" if depth == len(parts) else "folder", path / part
        numbered = (wanted.with_stem(f"{wanted.stem} ({n})") for n in itertools.count(2))
        for path in itertools.chain([wanted], numbered):
            holder = taken.get(str(path).casefold())
            if not holder or holder == kind == "folder":
                break
        taken[str(path).casefold()] = kind
    return str(path)
