"""Finds installed fonts that can draw a text, and says so when none can."""

import unicodedata
import warnings
from functools import cache, lru_cache
from pathlib import Path

from matplotlib import font_manager, ft2font

BASE = "DejaVu Sans"  # comes with matplotlib
# Parts of file names, best first: simplified Chinese on Linux, macOS and Windows.
_PREFERRED = ("notosanssc", "notosanscjk", "sourcehansans", "wqy", "hiragino sans gb", "msyh")
_HEAVY = ("bold", "black", "heavy", "light", "thin", "bd.", "italic", "oblique")


class MissingFontWarning(UserWarning):
    pass


def drawable(text: str) -> tuple[str, list[str]]:
    """The text on one line, and the font families that draw it.

    A character that no font has is written as its code point, never as an empty box.
    """
    families, written, missing = [BASE], [], []
    for character in " ".join(text.split()):
        if unicodedata.category(character) in ("Cc", "Cf") or "\ufe00" <= character <= "\ufe0f":
            continue
        if family := _family_for(character):
            families.append(family)
            written.append(character)
        else:
            missing.append(character)
            written.append(f"[U+{ord(character):04X}]")
    if missing:
        warnings.warn(
            "some characters are in no installed font that matplotlib can draw, and appear as "
            "[U+...]. For Chinese, install a font such as Noto Sans CJK (Debian and Ubuntu: "
            "apt install fonts-noto-cjk), then restart Python. page() uses the browser's fonts",
            MissingFontWarning,
            stacklevel=1,
        )
    return "".join(written), list(dict.fromkeys(families))


@lru_cache(maxsize=20_000)
def _family_for(character: str) -> str | None:
    if ord(character) in _characters(font_manager.findfont(BASE)):
        return BASE
    paths = (path for path in installed_fonts() if ord(character) in _characters(path))
    return next(filter(None, map(_registered, paths)), None)


@cache
def installed_fonts() -> list[str]:
    """Read from the system: matplotlib's own list lacks fonts installed since its first run."""

    def rank(path: str) -> tuple[bool, int, str]:
        name = Path(path).name.lower()
        place = next((i for i, part in enumerate(_PREFERRED) if part in name), len(_PREFERRED))
        return any(weight in name for weight in _HEAVY), place, path

    # A last-resort font claims every character, and draws each as a box.
    paths = font_manager.findSystemFonts()
    return sorted((path for path in paths if "lastresort" not in path.lower()), key=rank)


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        font = ft2font.FT2Font(path)
    except (OSError, RuntimeError):
        return frozenset()
    # Colour and bitmap fonts, which is to say emoji, have no outlines for matplotlib to fill.
    outlined = font.scalable and ft2font.FaceFlags.COLOR not in font.face_flags
    return frozenset(font.get_charmap() if outlined else ())


@cache
def _registered(path: str) -> str | None:
    try:
        font_manager.fontManager.addfont(path)
    except (OSError, RuntimeError, NotImplementedError):
        return None
    return str(ft2font.FT2Font(path).family_name)
