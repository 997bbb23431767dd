import sqlite3
import statistics
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree

database = sqlite3.connect(":memory:")
print(database.execute("select 6 * 7").fetchone(), statistics.median([3, 1, 2]))
print(Decimal(1) / 7, Fraction(3, 4) ** 2, ElementTree.fromstring("<a><b>c</b></a>")[0].text)
