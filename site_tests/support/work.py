"""Makes and reads a reader's saved work."""

import json

from site_tests.support.course import PROJECT
from varinf_site.lessons.course import read_page

KL = read_page(PROJECT, PROJECT.docs / "lessons" / "kl.md")

READ = """() => new Promise((resolve) => {
  indexedDB.open("varinf-work-1").onsuccess = ({ target: { result: database } }) => {
    const all = database.transaction("blocks").objectStore("blocks").getAll();
    all.onsuccess = () => resolve(JSON.stringify(all.result));
  };
})"""


def saved(block, code):
    block.write(code)
    assert json.dumps(code, ensure_ascii=False) in block.page.evaluate(READ)
    return block


def link_from(block):
    return block.press("share").notice("link").locator("input").input_value()
