import asyncio
import bz2
import dataclasses
import doctest
import email.message
import hashlib
import inspect
import json
import lzma
import pathlib
import pickle
import tempfile
import textwrap
import tomllib
import unicodedata


@dataclasses.dataclass
class Point:
    """
    >>> Point(1).x
    1
    """

    x: int


print(
    pickle.loads(pickle.dumps(Point(2))),
    doctest.DocTestParser().get_examples(Point.__doc__)[0].want,
)
print(bz2.decompress(bz2.compress(b"a")), lzma.decompress(lzma.compress(b"b")), json.dumps("é"))
print(hashlib.sha256(b"").hexdigest(), tomllib.loads("a = 1"), unicodedata.name("ক"))
print("中".encode("gb18030"), "é".encode("cp1252"), email.message.EmailMessage().get_content_type())
with tempfile.TemporaryDirectory() as folder:
    print(pathlib.Path(folder, "a").write_text("abc"), inspect.getsource(textwrap.dedent)[:40])


async def both():
    return await asyncio.gather(asyncio.sleep(0.02, "slow"), asyncio.sleep(0, "quick"))


print(asyncio.run(both()))
try:
    assert not Point, "asserts are kept"
except AssertionError as error:
    print(error)
