"""The words, in many languages, that head a column of coordinates or name a hemisphere."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Axis = Literal["latitude", "longitude", "easting", "northing"]
DEGREES: tuple[Axis, Axis] = ("latitude", "longitude")
PLANE: tuple[Axis, Axis] = ("easting", "northing")
MOST_TITLES = 5000  # among which coordinates are looked for

# Patterns for whole words, in lower case and without accents.
_WORDS: dict[Axis, str] = {
    "latitude": "(geo|gps|intpt)?lat|latitud(e|o|ine|inea)?|latdd|breitengrad|breedtegraad|bredde?grad|leveysaste|enlem"
    "|lintang|vi đo|широта|шырата",
    "longitude": "(geo|gps|intpt)?(lon|long|lng)|longitud(e|o|ine|inea)?|long?dd|la?e?ngengrad|lengtegraad"
    "|l[aæe]ngde?grad|pituusaste|boylam|bujur|kinh đo|долгота|довгота|даугата",
    "easting": "eastings?|rechtswert|ostwert|utm ?[ex]|[ex] utm|x ?coord(inate)?|coord x",
    "northing": "northings?|hochwert|nordwert|utm ?[ny]|[ny] utm|y ?coord(inate)?|coord y",
}
# These are a thing's width and length too.
_SIZES: dict[Axis, str] = {
    "latitude": "breite|breedte|szerokosc|sirka|sirina|szelesseg|leveys|platums?a?|laius(kraad)?|πλατος|ширина|عرض"
    "|العرض|רוחב",
    "longitude": "lae?nge|lengte|długosc|delka|dlzka|duzina|duljina|dolzina|hosszusag|pituus|ilguma|garums"
    "|pikkus(kraad)?|μηκος|дължина|дужина|طول|الطول|אורך",
}
# In scripts that need no spaces, or whose vowels are marks, these count anywhere in a title.
_PARTS: dict[Axis, str] = {
    "latitude": "緯度|纬度|北緯|北纬|위도|ละติจูด|अक्षांश|অক্ষাংশ",
    "longitude": "経度|經度|经度|東経|东经|경도|ลองจิจูด|देशांतर|देशान्तर|দ্রাঘিমাংশ",
}
LOCATION = (
    "(geo)?location|coord(inate|enada|onnee)?s?|koordinaten|position|gps|geo(point)?|latlo?ng?|lo?ng?lat|координаты"
)
NEWTONS_OR_WATTS = "force|thrust|load|weight|tension|power|watt(age)?s?|tdp|output|kraft|leistung|puissance|potencia"

# A hemisphere's axis and sign, by its name in lower case without points and spaces.
HEMISPHERES: dict[str, tuple[Axis, int]] = {
    name: (DEGREES[i // 2], -1 if i % 2 else 1)
    for i, names in enumerate(
        [
            "n north nord norte nb с сш 北緯 北纬 북위",
            "s south sud süd sur sul z zb ю юш 南緯 南纬 남위",
            "e east est este ost l leste ol в вд 東経 東經 东经 동경",
            "w west ouest oeste ovest wl з зд 西経 西經 西经 서경",
        ]
    )
    for name in names.split()
}

_SIZE = r"""\d{1,3}(?:\.\d{3,}°?|(?:[°ºd: -]| deg) ?\d\d?(?:\.\d+)?(?:['′’m: -] ?\d\d?(?:\.\d+)?["″'s]*|['′’]))"""
# An angle with its hemisphere, or a shape as WKT: plainly data and no title, whose spaces and marks separate no cells.
PLAIN_COORDINATE = re.compile(
    rf"\b[NSEW] ?{_SIZE}|\b{_SIZE} ?(?:[NSEW]|(?<=° )[nsew])\b"
    r"|\b(?:SRID=\d+;)?(?i:(?:MULTI)?(?:POINT|LINESTRING|POLYGON)) ?[ZM]* ?\([-\d.,() ]+"
)


def has_word(title: str, pattern: str) -> bool:
    """Return whether a title has a word that fits the pattern: "pickupLat2" and "LAT_DEG" have "lat"."""
    return bool(re.search(f"(^| )({pattern})( |$)", _words(title)))


@lru_cache(4096)
def axis_named(title: str) -> Axis | None:
    """Return the one axis that a column's title names, if any."""
    named = {axis for words in (_WORDS, _SIZES) for axis, pattern in words.items() if has_word(title, pattern)}
    named |= {axis for axis, pattern in _PARTS.items() if re.search(pattern, title)}
    return named.pop() if len(named) == 1 else None


def may_be_size(title: str) -> bool:
    """Return whether a coordinate's title is also a width or a length, as German's "Breite" is."""
    return has_word(title, "|".join(_SIZES.values())) and not has_word(title, r"geo\w*|zemepisna|γεωγραφικο")


def meaning_of_o(title: str) -> str:
    """Return the hemisphere for which O stands under this title: Oeste or Ouest, or else Ost. "" if it does not say."""
    return "w" if has_word(title, r"longitud\w*") else "e" if has_word(title, r"(lae?nge|lengte)\w*") else ""


@lru_cache(4096)
def _words(title: str) -> str:
    bare = "".join(c for c in unicodedata.normalize("NFKD", title) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).lower()))
