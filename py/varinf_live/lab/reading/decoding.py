"""Which encoding a text file is in."""

import codecs

from charset_normalizer import from_bytes

from varinf.message import Message
from varinf_live.lab.limits import Refusal, option

ENCODINGS = {
    "ascii": "ASCII",
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16 LE",
    "utf_16_be": "UTF-16 BE",
    "utf_32": "UTF-32",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "cp1253": "Windows-1253",
    "cp1254": "Windows-1254",
    "cp1255": "Windows-1255",
    "cp1256": "Windows-1256",
    "cp1257": "Windows-1257",
    "cp1258": "Windows-1258",
    "cp874": "Windows-874",
    "gb18030": "GB 18030",
    "big5": "Big5",
    "cp932": "Shift JIS",
    "cp949": "EUC-KR",
    "mac_roman": "Mac Roman",
}
"""What spreadsheets save in, for the page's picker."""

GUESSES = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
"""A table of numbers has too few letters to tell one code page from another: given them all, the
guess takes "niño" for Chinese. The library gives UTF-8 precedence only if ASCII is listed too."""


def checked_encoding(data: bytes, encoding: str = "") -> str:
    """The one given, or else the library's guess, once it is known to read the whole file."""
    if not encoding:
        guess = from_bytes(data, cp_isolation=GUESSES).best()
        if guess is None:
            message = Message(
                "The file is not text, or its encoding cannot be guessed. Save it as CSV in "
                "UTF-8, or choose the encoding{how}.",
                how=option("encoding"),
            )
            raise Refusal(message, "encoding")
        encoding = guess.encoding
    try:
        "".encode(encoding)  # Python also has codecs that are not for text.
        pieces = (data[start : start + 2**20] for start in range(0, len(data), 2**20))
        for _ in codecs.iterdecode(pieces, encoding):
            pass
    except (LookupError, UnicodeError) as error:
        message = Message(
            "The file cannot be read as {encoding}. Choose another encoding, such as utf-8, "
            "utf-16 or windows-1252.",
            encoding=ENCODINGS.get(encoding, encoding),
        )
        raise Refusal(message, "encoding") from error
    return encoding
