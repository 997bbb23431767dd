"""The lab's page: what it shows, that it stops, and that a table stays on the device."""

import numpy as np
import pytest
from playwright.sync_api import expect

from site_tests.support.course import ROOT
from site_tests.support.lab import Lab
from varinf_live.lab.limits import MAX_MEGABYTES


def numbers(names, rows=30):
    table = np.random.default_rng(0).normal(500, 90, (rows, len(names)))
    header = ",".join('"' + name.replace('"', '""') + '"' for name in names)
    return "\n".join([header, *(",".join(f"{value:.4f}" for value in row) for row in table)])


def test_the_wells_can_be_stopped_after_vi_and_then_run_to_a_verdict(visitor):
    lab = Lab(visitor).press("example-wells")
    expect(lab.root).to_contain_text("Rows used: 3,020 of 3,020")
    lab.action("run").press("Enter")
    expect(lab.output.locator("tr[data-method=full-rank]")).to_have_count(3)
    expect(lab.action("stop")).to_be_focused()
    lab.page.keyboard.press("Enter")
    assert lab.wait() == "stopped"
    assert lab.output.locator("tr[data-method=mean-field]").count() == 3
    assert "Verdict" not in lab.text

    assert "Trust full-rank VI here, but not mean-field VI." in lab.run()
    expect(lab.output.locator("[data-recommended] tr[data-method=nuts]")).to_have_count(3)
    expect(lab.output.locator("[data-model-passed=true]")).to_contain_text("flags no row")
    expect(lab.figures).to_have_count(4)
    means = [float(row["mean"]) for row in lab.results() if row["method"] == "nuts"]
    assert np.multiply(means, [1, 100, 1]) == pytest.approx([0.003, -0.897, 0.461], abs=0.008)
    expect(lab.figures.locator("[role=img] svg").first).to_be_visible()
    link = lab.output.get_by_role("link", name="mean field").first
    assert link.evaluate("a => a.href") == f"{visitor.url}lessons/mean-field/"

    lab.root.locator("[name=centre]").check()
    expect(lab.output).to_be_empty()


def test_no_request_or_store_carries_any_of_the_table(visitor, host):
    table = numbers(["privatepay", "privateage"])
    lab = Lab(visitor).give(table, "privatefile.csv")
    sockets = []
    lab.page.on("websocket", sockets.append)
    lab.choose("privatepay", "privateage")
    lab.run()
    assert "privateage" in lab.download("download-script")

    # Every request is a bare GET of a file that was in the site before the table was seen.
    requests = [request for request in visitor.requests if request.url.startswith("http")]
    assert requests
    assert not sockets
    for request in requests:
        assert (request.method, request.post_data_buffer) == ("GET", None)
        assert "?" not in request.url
        assert "private" not in str(request.headers)
    assert {sent.status for sent in host.log} <= {200, 304}
    assert lab.page.url == f"{visitor.url}lab/"
    stored = str(visitor.context.storage_state(indexed_db=True))
    stored += lab.page.evaluate("JSON.stringify(sessionStorage)")
    assert "private" not in stored
    assert table.rsplit(",", 1)[1] not in stored


def test_column_names_stay_text(visitor):
    names = ['<img src=x onerror="window.ran=1">', "=1+1", "</script><b>{0}$x$</b>", "ওজন 体重"]
    lab = Lab(visitor).give(numbers(names), "<i>table</i>.csv")
    lab.choose(names[3], *names[:3])
    lab.run()
    for name in names[:3]:
        assert name in lab.text
    assert lab.root.locator("img, b, i, script, .katex").count() == 0
    assert lab.page.evaluate("window.ran") is None
    assert [row["parameter"] for row in lab.results()][1:4] == [names[0], "'=1+1", names[2]]
    assert repr(names[:3]) in lab.download("download-script")


def test_a_table_that_is_refused_can_be_mended_on_the_page(visitor, tmp_path):
    lab = Lab(visitor)
    with open(tmp_path / "huge.csv", "wb") as huge:
        huge.truncate(MAX_MEGABYTES * 10**6 + 1)
    lab.root.locator("[type=file]").set_input_files(tmp_path / "huge.csv")
    expect(lab.problem).to_contain_text(f"limit of {MAX_MEGABYTES} MB")
    expect(lab.give(b"PK\x03\x04", "book.xlsx").problem).to_contain_text("damaged workbook")

    rows = "".join(f"{i},250;{100 + i * i % 7}\n" for i in range(1, 9))
    lab.give(f"вес;рост\n{rows}".encode("cp1251"))
    lab.pick("encoding", "cp1251")
    lab.choose("рост", "вес")
    expect(lab.problem).to_contain_text("“1,250”")
    assert "--" not in lab.problem.text_content()
    lab.pick("decimal", "comma")
    expect(lab.root).to_contain_text("вес is used as a number, from 1.25 to 8.25.")
    expect(lab.problem).to_have_count(0)


@pytest.mark.parametrize(("theme", "width"), [("light", 360), ("dark", 1280)])
def test_the_finished_page_is_accessible_and_fits(visit, theme, width):
    lab = Lab(visit(color_scheme=theme, viewport={"width": width, "height": 740}))
    lab.press("example-penguins")
    expect(lab.root).to_contain_text("Rows used: 342 of 344")
    lab.run()
    assert lab.tab.violations() == []
    assert lab.tab.overflow() == 0


def test_long_numbers_on_the_chart_s_axis_stay_whole_and_apart_on_a_phone(visit):
    lab = Lab(visit(viewport={"width": 360, "height": 740}))
    rows = "".join(f"{100 + i},{10**7 + 10**4 * (i + i * i % 7)}\n" for i in range(30))
    lab.give(f"size,price\n{rows}").choose("price", "size")
    lab.run()
    picture = lab.root.locator(".vi-lab-pair .vi-picture > svg")
    expect(picture).to_be_visible()
    width, *edges = picture.evaluate(
        """svg => [svg.width.baseVal.value, ...[...svg.querySelectorAll("[text-anchor=middle]")]
            .slice(0, -1).map(tick => tick.getBBox()).flatMap(box => [box.x, box.x + box.width])]"""
    )
    assert len(edges) >= 4
    assert np.all(np.diff([0, *edges, width]) >= 0)
    hidden = "boxes => boxes.map(box => box.scrollWidth - box.clientWidth)"
    assert lab.output.locator(".vi-lab-scroll").evaluate_all(hidden) == [0, 0]


def test_a_workbook_is_read_with_its_reader_fetched_only_then_and_rows_can_be_changed(visitor):
    lab = Lab(visitor).give(numbers(["a", "b"]))
    expect(lab.root).to_contain_text("Rows: 30.")
    lab.tab.wait_for_python()
    fetched = len(visitor.requests)
    lab.give((ROOT / "site_tests/lab/libreoffice/de.xlsx").read_bytes(), "shops.xlsx")
    lab.choose("sales", "adverts")
    expect(lab.root).to_contain_text("each a sum, mean or sd of the rest: 16, 17, 18.")
    assert any(request.url.endswith(".zst") for request in visitor.requests[fetched:])
    expect(lab.root.locator("[data-left-out]")).to_have_count(5)
    lab.root.get_by_label("Use line 4", exact=True).click()
    expect(lab.root).to_contain_text("Lines that you left out: 4.")
    expect(lab.root.locator("[data-left-out]")).to_have_count(6)
    lab.root.get_by_label("Use line 16").click()
    expect(lab.root).to_contain_text("Rows used: 12 of 12")
    assert "One row dominates the fit: row 12 (line 16" in lab.run()
    expect(lab.root.locator("[data-status]")).to_contain_text("Do not rely")


def test_groups_interactions_and_a_kept_mark_are_chosen_on_the_page(visitor):
    rng = np.random.default_rng(0)
    rows = [
        f"{x:.3f},{('NA', 'EU')[i % 2]},s{i % 15},{x * (1 + i % 2) + i % 15 / 5 + rng.normal():.3f}"
        for i, x in enumerate(rng.normal(size=150))
    ]
    lab = Lab(visitor).give("\n".join(["x,region,shop,y", *rows, "1.5,APAC,s1,2", "1,APAC,s2,2"]))
    lab.choose("y", "x", "region")
    lab.press("keep-mark")
    expect(lab.root).to_contain_text("Rows used: 152 of 152")
    lab.pick("group", "shop")
    lab.root.get_by_label("x: slope by group").check()
    lab.pick("first", "x")
    lab.pick("second", "region")
    expect(lab.root.locator("code")).to_have_text("y ~ x + region + x:region + (1 + x | shop)")
    assert "(sd of x by shop)" in lab.run() and "x × region: NA" in lab.text
    assert "def varying(" in lab.download("download-script")


def test_a_new_table_inherits_nothing_and_a_bad_prior_is_said_at_its_field(visit):
    lab = Lab(visit(viewport={"width": 360, "height": 740})).give(numbers(["a", "b"]))
    lab.choose("a", "b")
    width = lab.root.locator("[name=slope_prior]")
    width.fill("0")
    width.press("Tab")
    expect(width).to_have_attribute("aria-invalid", "true")
    expect(lab.root.locator("fieldset .vi-lab-problem")).to_be_in_viewport()
    expect(lab.problem).to_contain_text("the slopes")

    lab.give(numbers(["Ѓ", "Ќ"]).encode("cp1251"))
    expect(lab.problem).to_contain_text("encoding")
    lab.pick("encoding", "cp1251")
    expect(width).to_have_value("2.5")
    expect(lab.root.locator("select[name=outcome]")).to_have_value("")
    assert lab.root.locator("[name=predictor]:checked").count() == 0
    expect(lab.page.get_by_role("link", name="Pareto k")).to_have_attribute("target", "_blank")
