"""From a column of words to categories, in an order whose first is a fit baseline."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf_live.lab.limits import Refusal, listing, option
from varinf_live.lab.reading.cells import Marks, key, number

_YES = "yes y true t ja wahr oui vrai sí si sim да 是 হ্যাঁ"
_NO = "no n false f nein falsch non faux não нет 否 না"
YES, NO = frozenset(key(_YES).split()), frozenset(key(_NO).split())
SHORT = 3
"""In a code of up to this many letters, such as the genotype Aa, their case often matters."""


@dataclass(frozen=True, eq=False)
class Column:
    """`values` holds numbers, or indices into `levels` for categories. NaN is a missing value.

    `marks` are the words that were taken as missing among its categories.
    """

    name: str
    values: Array
    levels: list[str] | None = None
    notes: list[Message] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)


def categories(name: str, texts: list[str], marks: Marks, letter_case: str) -> Column:
    """`letter_case` is "same", "different", or "" to ask where that is in doubt."""
    counted = [text for text, _ in Counter(texts).most_common()]
    spellings: dict[str, list[str]] = {}
    for text in (text for text in counted if not marks.among_words(text)):
        word = text if letter_case == "different" else key(text)
        spellings.setdefault(word.rstrip(".。") or word, []).append(text)
    notes = []
    if spellings.keys() <= YES | NO and spellings.keys() & YES and spellings.keys() & NO:
        groups = [[k for k in spellings if k in words] for words in (NO, YES)]
        levels = [group[0] for group in groups]
    else:
        signs = [k for k in spellings if not any(map(str.isalnum, k))]
        order = sorted(spellings, key=lambda k: (k in signs, number(k, "point") or 0, k))
        groups, levels = [[k] for k in order], [spellings[k][0] for k in order]
        for k in (k for k in order if len(spellings[k]) > 1):
            by_case = len({text.rstrip(".。") for text in spellings[k]}) > 1
            if by_case and not letter_case and (len(k) <= SHORT or len(order) == 1):
                raise _asking(name, spellings[k])
            note = Message(
                "In {name}, these count as one category: {spellings}. If they differ, say that "
                "letter case matters{how}.",
                name=name,
                spellings=listing(spellings[k]),
                how=option("letter-case different"),
            )
            notes.append(note)
        notes += [
            Message(
                "In {name}, “{sign}” is a category of its own. If it stands for a missing value, "
                "add it to the missing marks{how}.",
                name=name,
                sign=sign,
                how=option("missing"),
            )
            for sign in signs[:5]
        ]
    index = {text: i for i, group in enumerate(groups) for k in group for text in spellings[k]}
    values = np.array([index.get(text, np.nan) for text in texts], float)
    usual = [text for text in counted if text and text not in index and not marks.is_added(text)]
    return Column(name, values, levels, notes, usual)


def _asking(name: str, spellings: list[str]) -> Refusal:
    message = Message(
        "In {name}, these differ only in letter case: {spellings}. Say whether that makes them "
        "different{how}.",
        name=name,
        spellings=listing(spellings),
        how=option("letter-case same or --letter-case different"),
    )
    return Refusal(message, "letter_case")
