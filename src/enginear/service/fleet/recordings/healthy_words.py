"""Words that a person may type for "healthy", in each language that the app speaks.

None of them is taken for healthy, or for a fault, without asking. They are written without accents.
"""

import re
import unicodedata

from enginear.datasets.labels import folded

_FINE = {
    *("ok", "okay", "normal", "alright", "perfect"),
    *("gut", "gesund", "ordnung", "intakt", "einwandfrei", "unauffallig", "bestens", "repariert", "behoben"),
    *("normalbetrieb", "fehlerfrei", "storungsfrei", "mangelfrei", "io"),
    *("bien", "bueno", "buena", "buen", "sano", "sana", "saludable", "correcto", "correcta", "correctamente"),
    *("perfecto", "perfecta", "reparado", "reparada", "arreglado", "arreglada", "conforme"),
}
# These may be part of a fault's name too, as in "blade pass".
_FINE_ALONE = _FINE | {"well", "pass", "passed", "fixed", "heil", "passt", "ob", "orden", "vale"}
_DENIALS = {
    *("no", "not", "none", "nothing", "without", "free"),
    *("kein", "keine", "keiner", "keinen", "ohne", "nichts", "nix", "nicht"),
    *("sin", "ningun", "ninguno", "ninguna", "nada"),
}
_TROUBLE_STEMS = (
    *(
        "fault",
        "fail",
        "damag",
        "defect",
        "problem",
        "issue",
        "wrong",
        "error",
        "found",
        "finding",
        "unusual",
    ),
    *("fehler", "storung", "schade", "defekt", "befund", "mangel", "auffallig", "gefunden", "kaputt"),
    *("fall", "averi", "dano", "anomal", "novedad", "incidencia", "raro", "encontr"),
)
# They leave the meaning as it is: "alles in Ordnung", "todo bien", "en buen estado".
_FILLERS = {
    *("all", "is", "it", "runs", "running", "machine", "very", "everything"),
    *("in", "alles", "ist", "lauft", "maschine", "sehr", "zustand", "der", "die"),
    *("en", "todo", "esta", "hay", "funciona", "maquina", "muy", "estado", "la", "el", "de", "motor"),
}


def _words(label: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", folded(label)).encode("ascii", "ignore").decode()
    plain = re.sub(r"\b([a-z])[. ]+([a-z])\b", r"\1\2", plain)  # "i. O."
    return re.findall("[a-z]+", plain.replace("ae", "a").replace("oe", "o"))


def may_mean_healthy(label: str) -> bool:
    """Whether a name may mean healthy, such as "gut", "sin fallo" or "Lager repariert"."""
    words = [word for word in _words(label) if word not in _FILLERS]
    denies = [word for word in words if word in _DENIALS]
    denies_trouble = any(word.startswith(_TROUBLE_STEMS) for word in words)
    return (
        any(word in _FINE for word in words) or bool(denies and denies_trouble) or only_means_healthy(label)
    )


def only_means_healthy(label: str) -> bool:
    """Whether it has no word that could name a fault."""
    words = [word for word in _words(label) if word not in _FILLERS]
    if words and all(word in _FINE_ALONE for word in words):
        return True
    is_plain = all(word in _DENIALS or word.startswith(_TROUBLE_STEMS) for word in words)
    return is_plain and sum(word in _DENIALS for word in words) == 1
