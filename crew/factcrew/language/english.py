"""Notices text that is not English, which the local models would only guess at."""

from functools import cache
from typing import Any

from factcrew.language.words import FUNCTION_WORDS, pieces

_SAMPLE = 20_000
_FEWEST_LETTERS = 25
_SURE = 0.99


def foreign_language(text: str) -> str | None:
    """The ISO 639-1 code of the text's language, if that is surely not English."""
    text = text[:_SAMPLE]
    words = [word for word in pieces(text) if word.isalpha()]
    # English prose shows itself by its small words, which spares nearly every run the cost of the model.
    telling = sum((word in FUNCTION_WORDS and len(word) > 2) or word in ("of", "to", "it") for word in words)
    if sum(map(str.isalpha, text)) < (_FEWEST_LETTERS if text.isascii() else 12) or telling > 0.12 * len(
        words
    ):
        return None
    code, chance = _identifier().classify(text)
    return str(code) if code not in ("en", "la") and chance >= _SURE else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    # Beside NumPy 1, only a py3langid with the older loader can be installed.
    load = getattr(LanguageIdentifier, "from_model_file", None) or LanguageIdentifier.from_pickled_model
    return load(MODEL_FILE, norm_probs=True)
