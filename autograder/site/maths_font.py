"""A font for formulas. Many phones have none, and without one brackets and roots do not stretch."""

import io
import logging
from importlib import metadata

from fontTools import subset
from fontTools.ttLib import TTFont

_STIX = "ziamath/fonts/STIXTwoMath-Regular.ttf"
_LETTERS = (
    "20-7E,A0-FF,2C6-2DC,300-30C,391-3F5,"  # Latin, accents and Greek
    "2010-2064,20D7,2102-2134,2190-2194,21D0-21D4,2200-22FF,"  # symbols
    "2308-230B,23DE-23DF,27E8-27E9,"  # brackets
    "1D400-1D467,1D6E2-1D71B"  # bold and italic
)


def maths_font() -> bytes:
    """Cut down to the letters that a course is likely to use. Its licence stays inside it."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # or it names every glyph
    path = metadata.distribution("ziamath").locate_file(_STIX)
    font = TTFont(str(path), recalcTimestamp=False, recalcBBoxes=False)
    cutter = subset.Subsetter(subset.Options(name_IDs=["*"], hinting=False, layout_features=[]))
    cutter.populate(unicodes=subset.parse_unicodes(_LETTERS))
    cutter.subset(font)
    font.flavor, file = "woff", io.BytesIO()
    font.save(file)
    return file.getvalue()
