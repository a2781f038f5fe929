"""The words by which a table of distances names its values and its two sides. Match them against `words_of` a title."""

import re


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"(^| )({words})(e?s)?\d*( |$)")


_DISTANCE = (
    "dist|distance|distanz|entfernung|distancia|distanza|distância|afstand|fahrzeit|reisezeit"
    "|(travel|drive|driving|walk|walking) ?time"
)
_UNIT = "km|miles|met(er|re)s|mins|minutes"
DISTANCE = _any(_DISTANCE)  # can hardly be anything else
TRIP = _any(f"{_DISTANCE}|{_UNIT}")
MATRIX = _any(f"{_DISTANCE}|km|miles|minutes|times|durations")  # in the name of its file, or in its corner
VALUE = _any(f"{_DISTANCE}|{_UNIT}|time|duration|cost|length|min|seconds|hours")
SITE = _any(
    "site|depot|store|shop|warehouse|facility|facilities|plant|hub|dc|cent(er|re)|branch|office|station|school|clinic"
    "|hospital|candidate|supplier|lager|standort|filiale|entrepôt|magasin|almacén|tienda|magazzino"
)
SERVED = _any(
    "customer|client|demand|student|pupil|patient|household|resident|town|village|city|zone|tract|postcode|zip"
    "|kunde|ort|stadt|ville|cliente|ciudad"
)
START = _any("from|origin|orig|source|start|input|von|origen|origine")
END = _any("to|destination|dest|target|end|nach|ziel|destino|vers")
PERIOD = _any("date|day|week|month|quarter|year|period|season|round|lap|trial|attempt")
