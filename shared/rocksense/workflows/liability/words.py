"""Grades as people write them: in English, in Chinese, or as numerals whose direction the user has stated."""

import re
import unicodedata

from rocksense.errors import InputError
from rocksense.science.liability.standard import NONE, STRONG, WEAK
from rocksense.workflows.liability.settings import Numerals

_WORDS = {"strong": STRONG, "强": STRONG, "強": STRONG, "weak": WEAK, "弱": WEAK}
_WORDS |= {"none": NONE, "no": NONE, "无": NONE, "無": NONE}
_NUMERALS = {"i": 0, "ii": 1, "iii": 2, "1": 0, "2": 1, "3": 2, "一": 0, "二": 1, "三": 2}
_CHINESE_PADDING = "[冲衝击擊倾傾向性类類级級第]"
_PADDING = re.compile(rf"burst(?:ing)?|impact|liability|grade|class|level|\.0+\b|{_CHINESE_PADDING}")
_TOKEN = re.compile(r"[a-z]+|\d+|[^\W_]")


def read_grade(text: str, numerals: Numerals | None) -> int | None:
    """The grade of "强冲击倾向性", "Ⅱ类" or "weak (II)"; None for anything else. Words outrank numerals."""
    tokens = _TOKEN.findall(_PADDING.sub(" ", unicodedata.normalize("NFKC", text).casefold()))
    words = {_WORDS.get(token) for token in tokens if token not in _NUMERALS}
    if words or len(tokens) != 1:
        return words.pop() if len(words) == 1 else None
    if numerals is None:
        raise InputError(
            f"The grade {text!r} is a numeral, and reports number the grades both ways. "
            "Say which with `--numerals` I=strong or `--numerals` I=none.",
            code="ambiguous_numerals",
        )
    return _NUMERALS[tokens[0]] if numerals == "I=none" else STRONG - _NUMERALS[tokens[0]]
