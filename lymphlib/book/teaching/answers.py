"""Answers to exercises. A student's copy holds only a fingerprint of each, to check against."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from numbers import Real

from IPython.display import Markdown, display

RECORD_KEY = "lymphlib_answer"
DASHES = str.maketrans("−–—", "---")

Answer = float | str


def answer(
    value: Answer,
    *,
    digits: int = 0,
    hint: str = "",
    mistakes: Mapping[Answer, str] | None = None,
    also: Sequence[Answer] = (),
) -> None:
    """End a solution by showing its answer.

    Parameters
    ----------
    value
        A word, or a number.
    digits
        The decimals to which a number is shown and checked.
    hint
        What a student with a wrong answer is told.
    mistakes
        Likely wrong answers, each with a hint of its own.
    also
        Other answers that are right.
    """
    text = _spelling(value, digits)
    advice = {
        "also": [_fingerprint(other, digits) for other in also],
        "hint": hint,
        "mistakes": {_fingerprint(wrong, digits): why for wrong, why in (mistakes or {}).items()},
    }
    record = {
        "digits": digits,
        "word": isinstance(value, str),
        "fingerprint": _fingerprint(value, digits),
        "sealed": base64.b64encode(json.dumps(advice).encode()).decode(),
    }
    shown = {"text/markdown": f"Answer: **{text}**", "text/plain": f"Answer: {text}"}
    display(shown, raw=True, metadata={RECORD_KEY: record})


def check_answer(
    value: Answer | None,
    fingerprint: str,
    *,
    digits: int = 0,
    hint: str = "",
    mistakes: Mapping[str, str] | None = None,
    also: Sequence[str] = (),
    sealed: str = "",
) -> None:
    """Tell a student whether `value` is the answer with this fingerprint, and if not, give a hint.

    `lymphlib exercises` writes the calls of this function, from those of `answer`. It passes
    `hint`, `mistakes` and `also` encoded in `sealed`, so that they aren't read before a first try.
    """
    if sealed:
        check_answer(value, fingerprint, digits=digits, **json.loads(base64.b64decode(sealed)))
        return
    if value is None:
        verdict = "No answer yet: set `my_answer` in the cell above, and run both cells."
    elif not isinstance(value, str | float | Real):
        verdict = f"`my_answer` is a {type(value).__name__}. Set it to one number or one word."
    else:
        readings: list[Answer] = [value, *_as_number(value)]
        given = [_fingerprint(reading, digits) for reading in readings]
        known = [why for wrong, why in (mistakes or {}).items() if wrong in given]
        if {fingerprint, *also} & set(given):
            verdict = "**Correct.**"
        elif known:
            verdict = f"**Not yet.** {known[0]}"
        else:
            advice = f"{_slip(readings[-1], fingerprint, digits)} {hint}".strip()
            verdict = f"**Not yet.** {advice or 'Read the question again, and check each step.'}"
    display(Markdown(verdict))


def _as_number(value: Answer) -> list[float]:
    """The number in a text such as "42" or "42%", if there is one."""
    try:
        return [float(str(value).translate(DASHES).strip().removesuffix("%"))]
    except ValueError:
        return []


def _slip(value: Answer, fingerprint: str, digits: int) -> str:
    """Name a common slip, if undoing it gives the right answer."""
    if isinstance(value, str) or value == 0:
        return ""
    step = 10.0**-digits
    repairs = [
        (-value, "Check the sign."),
        (value + step, "You are one away in the last digit."),
        (value - step, "You are one away in the last digit."),
        (value * 100, "That looks like a share, and the question asks for a percentage."),
        (value / 100, "That looks like a percentage, and the question asks for a share."),
        (1 / value, "Is your ratio upside down?"),
    ]
    for repaired, advice in repairs:
        # Any small number rounds to zero, which is no sign of a slip.
        if round(repaired, digits) != 0 and _fingerprint(repaired, digits) == fingerprint:
            return advice
    return ""


def _spelling(value: Answer, digits: int) -> str:
    if isinstance(value, str):
        return " ".join(value.split())
    return f"{round(float(value), digits) + 0.0:.{digits}f}"  # Adding 0.0 turns -0.0 into 0.0.


def _fingerprint(value: Answer, digits: int) -> str:
    text = _spelling(value, digits).translate(DASHES).casefold()
    return hashlib.sha256(text.encode()).hexdigest()[:12]
