"""Uses the page of `hcl report` in Chromium, on made-up logs of 60 and 5,000 entries, and leaves screenshots to look at.

usage: report.py HCL SCREENSHOT_FOLDER

docs/report.png is a copy of 60-light.png.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from report_log import LONG_RULE, MARKUP, PROSE, RULES, TICKET, TODAY, TRACEBACK, UNQUOTED, Log, write_log, write_measured_log

HCL, SHOTS = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
DESK, PHONE = (1180, 1436), (390, 800)


def hcl(log: Log, *args: str) -> subprocess.CompletedProcess[str]:
    env = {**os.environ, "HCL_TODAY": str(TODAY)}
    return subprocess.run([HCL, *args], cwd=log.folder, env=env, capture_output=True, text=True, check=False)


def publish(log: Log, *args: str) -> str:
    file = log.folder.parent / "report.html"
    run = hcl(log, "report", "-o", str(file), *args)
    assert run.returncode == 0, run.stderr
    return file.as_uri()


class Visit:
    """One open page, with the log behind it and what `hcl stats` says of that."""

    def __init__(self, browser: Browser, log: Log, address: str) -> None:
        self.log, self.ids, self.address = log, log.ids, address
        self.stats: dict[str, Any] = json.loads(hcl(log, "stats", "--json").stdout)
        self.problems: list[str] = []
        self.page = page = browser.new_page()
        page.on("request", lambda request: None if request.url.startswith(address) else self.problems.append(request.url))
        page.on("pageerror", lambda error: self.problems.append(error.message))
        page.on("console", lambda message: self.problems.append(message.text))
        self.resize(DESK)
        page.goto(address)
        self.dialog = page.locator("dialog")

    def resize(self, size: tuple[int, int]) -> None:
        self.page.set_viewport_size({"width": size[0], "height": size[1]})

    def go(self, fragment: str = "") -> None:
        self.page.goto(f"{self.address}#{fragment}")

    def open(self, key: str) -> None:
        self.go(self.ids[key])
        expect(self.dialog).to_contain_text(self.ids[key])

    def listed(self) -> list[str]:
        """The ids in the list, once all of it is shown."""
        script = """() => {
            const more = document.getElementById("more");
            while (!more.hidden) more.click();
            return [...document.querySelectorAll("#entries a")].map((link) => link.hash.slice(1));
        }"""
        return list(self.page.evaluate(script))

    def headline(self, label: str) -> Locator:
        return self.page.locator("#figures button", has_text=label)

    def linked(self, label: str) -> list[str]:
        """The ids that the open entry links to under a label."""
        links = self.dialog.locator(f"xpath=.//dd[preceding-sibling::dt[1] = '{label}']//a")
        return [(link.get_attribute("href") or "").removeprefix("#") for link in links.all()]


def address_holds_the_view(visit: Visit) -> None:
    page = visit.page
    page.get_by_label("loop in hooks:").click()
    in_cell = page.locator("#count").inner_text()
    page.get_by_label("Search", exact=True).press_sequentially("identical error")
    page.get_by_label("Current only").check()
    found = visit.listed()
    assert 0 < len(found) < visit.stats["matrix"]["loop"]["hooks"]
    page.locator("#entries a").first.click()
    shared = page.url

    page.goto("about:blank")
    page.goto(shared)
    expect(visit.dialog).to_contain_text(found[0])
    page.keyboard.press("Escape")
    expect(visit.dialog).to_be_hidden()
    page.reload()
    expect(page.get_by_label("Search", exact=True)).to_have_value("identical error")
    expect(page.get_by_label("Current only")).to_be_checked()
    expect(page.get_by_label("loop in hooks:")).to_have_attribute("aria-pressed", "true")
    assert visit.listed() == found

    visit.go()
    page.get_by_label("loop in hooks:").click()
    page.get_by_label("Search", exact=True).press_sequentially("stop")
    page.go_back()
    expect(page.get_by_label("Search", exact=True)).to_have_value("")
    expect(page.locator("#count")).to_have_text(in_cell)
    page.go_back()
    expect(page.locator("#count")).to_have_text(f"{visit.stats['total']:,} entries")


def headlines_list_their_entries(visit: Visit) -> None:
    for label, key in [("did not last", "ended"), ("open question", "open")]:
        visit.headline(label).click()
        assert visit.listed() == [item["id"] for item in visit.stats[key]]
    expect(visit.page.locator("#entries")).to_contain_text("root cause pending for 46 days")
    visit.headline("did not last").click()
    assert visit.ids["typo"] not in visit.listed()
    expect(visit.page.locator(f"#entries a[href='#{visit.ids['brake']}']")).to_contain_text("superseded after 8 days")
    visit.open("typo")
    expect(visit.dialog.locator(".bar .badge")).to_have_text(["corrected"])
    expect(visit.dialog).not_to_contain_text("superseded")


def each_figure_is_the_length_of_its_list(visit: Visit) -> None:
    script = """() => [...document.querySelectorAll("#figures [aria-pressed], #matrix td button, #ladder button")].map((figure) => {
        figure.click();
        return [(figure.querySelector("b") ?? figure).textContent, document.getElementById("count").textContent.split(" ")[0]];
    })"""
    pairs = visit.page.evaluate(script)
    assert len(pairs) > 20 and all(shown == counted for shown, counted in pairs), pairs
    visit.page.get_by_label("loop in hooks:").click()
    listed = visit.listed()
    assert len(listed) == visit.stats["matrix"]["loop"]["hooks"]
    assert visit.ids["correction"] in listed and visit.ids["typo"] not in listed
    visit.page.locator("#ladder button", has_text="skill").click()
    listed = visit.listed()
    assert visit.ids["cache"] in listed and visit.ids["check"] not in listed


def citations_lead_somewhere(visit: Visit) -> None:
    visit.open("brake")
    expect(visit.dialog.locator(".turns .assistant pre")).to_have_text([f"Attempt {turn} at the total." for turn in (4, 5, 6)])
    expect(visit.dialog.locator(".turns .error").first).to_contain_text("orders has no column total_usd")
    assert visit.linked("traces") == [TICKET]
    expect(visit.dialog.locator(".prose a")).to_have_attribute("href", TICKET)


def text_stays_as_typed(visit: Visit) -> None:
    visit.open("pasted")
    prose = visit.dialog.locator(".prose").inner_text()
    for typed in [*UNQUOTED, TRACEBACK]:
        assert typed in prose, f"{typed} is not in {prose}"
    visit.open("markup")
    expect(visit.page.locator("#entry-title")).to_have_text(MARKUP)
    expect(visit.dialog.locator(".prose")).to_contain_text("<b>bold</b>")
    expect(visit.page.locator("img, .prose b, [href^=javascript]")).to_have_count(0)


def links_go_both_ways(visit: Visit) -> None:
    for key, label, others in [
        ("cache", "checked later in", ["check"]),
        ("check", "verifies", ["cache"]),
        ("correction", "corrects", ["typo"]),
        ("typo", "corrected by", ["correction"]),
        ("brake", "superseded by", ["first successor", "second successor"]),
        ("second successor", "supersedes", ["brake"]),
    ]:
        visit.open(key)
        assert visit.linked(label) == [visit.ids[other] for other in others], (key, label)


def an_address_takes_a_short_id(visit: Visit) -> None:
    brake = visit.ids["brake"]
    visit.go(brake[len("ENTRY-2026") :])
    expect(visit.dialog.locator(".bar")).to_contain_text(brake)
    visit.go("-01")
    expect(visit.dialog).to_contain_text(re.compile(rf"fits \d+ entries.*{brake}"))


def search_finds_what_query_finds(visit: Visit) -> None:
    texts = ['"retry budget"', '"budget retry"', "retrying refunds", "cafe", "ERR_CODE:", "::", "连接", "STRASSE", "nightley",
             "export nightly zebra", "conv-7d21.txt", visit.ids["typo"], "minutes", "pay_back", "E_REFUND_77", "revenue-by-region"]
    for text in texts:
        expected = hcl(visit.log, "query", "--format=ids", "--limit=0", "--", text).stdout.split()
        assert bool(expected) == (text != '"budget retry"'), text
        visit.page.get_by_label("Search", exact=True).fill(text)
        assert sorted(visit.listed()) == sorted(expected), text
    visit.page.get_by_label("Search", exact=True).fill("nigh")
    assert visit.listed() == [visit.ids["words"]], "a half-typed word finds its entry"


def the_page_stems_as_hcl_does(visit: Visit) -> None:
    """A typed word that the log lacks is stemmed by the script. The log's own words show whether it does that right."""
    module = (Path(__file__).parent.parent / "templates/report/words.js").read_text(encoding="utf-8").replace("export ", "")
    compare = """
        const { words, stems } = JSON.parse(document.getElementById("data").textContent).search;
        return [words.length, words.filter((word, at) => stem(word) !== stems[at])];"""
    compared, wrong = visit.page.evaluate(f"() => {{ {module} {compare} }}")
    assert compared > len(PROSE.split()) and not wrong, wrong


def nothing_vanishes(visit: Visit) -> None:
    visit.page.locator("#ladder button", has_text="no layer").click()
    assert visit.ids["imported"] in visit.listed()
    expect(visit.page.locator("#skipped")).to_contain_text(re.compile("1 file that could not be read.*ENTRY-torn.md:1"))


def focus_and_scroll_follow(visit: Visit) -> None:
    page = visit.page
    visit.resize(PHONE)
    page.get_by_label("loop in hooks:").click()
    expect(page.locator("#entries li").first).to_be_in_viewport(ratio=1)
    expect(page.locator("#list-title")).to_be_focused()

    visit.open("second successor")
    visit.dialog.locator("dd a").press("Enter")
    expect(page.locator("#entry-title")).to_have_text("Stop after the second identical schema error")
    page.keyboard.press("End")
    expect(visit.dialog.locator(".foot")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#entry-title")).to_be_in_viewport()

    visit.go("show=open")
    page.locator("#entries a").press("Enter")
    page.keyboard.press("Escape")
    expect(page.locator("#entries a")).to_be_focused()

    page.get_by_label("Search", exact=True).fill("zzzz")
    for label in ["Search the whole log", "Show all entries"]:
        page.get_by_role("button", name=label).press("Enter")
        expect(page.locator("#list-title")).to_be_focused()
    visit.resize(DESK)


def the_index_is_not_written_over(visit: Visit) -> None:
    visit.log.write("HARNESS_CHANGELOG.md", "Ours.\n")
    run = hcl(visit.log, "report", "-o", "HARNESS_CHANGELOG.md")
    assert run.returncode == 2 and "belongs to the log" in run.stderr, run.stderr
    assert (visit.log.folder / "HARNESS_CHANGELOG.md").read_text() == "Ours.\n"


def it_opens_on_the_audit_and_the_prompt(visit: Visit) -> None:
    page = visit.page
    first = page.locator("#findings details").first
    expect(first).to_contain_text("revenue-by-region passes 0/8")
    first.get_by_role("link").click()
    expect(visit.dialog).to_contain_text(visit.ids["broken"])
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="With an entry").click()
    logged = [(rule, title) for _, rule, title in RULES if title]
    expect(page.locator(".rule .typed")).to_have_text([rule for rule, _ in logged])
    expect(page.locator(".rule a")).to_have_text([title for _, title in logged])
    expect(page.locator("#sizes circle")).to_have_count(len(RULES) + 1)
    page.get_by_label("Prompt", exact=True).select_option("prompts/summary.md")
    expect(page.locator("#rules")).to_contain_text("0 of 1 rule")
    expect(page.locator("#sizes")).to_contain_text("nothing to compare with")


def a_snippet_shows_the_rarest_word(visit: Visit) -> None:
    for text in ["E_REFUND_77", "refund E_REFUND_77"]:
        visit.page.get_by_label("Search", exact=True).fill(text)
        assert sorted(visit.listed()) == [visit.ids["code in prose"], visit.ids["code in failure"]]
        expect(visit.page.locator("#entries mark", has_text="E_REFUND_77")).to_have_count(2)


def a_shared_link_scrolls_to_its_part(visit: Visit) -> None:
    page = visit.page
    visit.resize(PHONE)
    for fragment, title in [("rules=logged", "#prompt-title"), ("show=ended", "#list-title")]:
        for before in ["about:blank", f"{visit.address}#"]:
            page.goto(before)
            page.evaluate("scrollTo(0, 0)")
            visit.go(fragment)
            expect(page.locator(title)).to_be_in_viewport()
            expect(page.locator(title)).to_be_focused()
    visit.resize(DESK)


def the_ids_in_a_finding_are_links(visit: Visit) -> None:
    visit.open("broken")
    links = visit.dialog.locator(".notice p", has_text="Logged since").get_by_role("link")
    expect(links).to_have_count(5)
    later = links.first.inner_text()
    links.first.click()
    expect(visit.dialog.locator(".bar")).to_contain_text(later)


def a_cell_names_the_wordings_that_it_leaves_out(visit: Visit) -> None:
    visit.page.get_by_label("loop in hooks:").click()
    counted = visit.listed()
    visit.page.get_by_role("button", name="and 1 earlier wording").click()
    queried = hcl(visit.log, "query", "--format=ids", "--phenotype=loop", "--component=hooks").stdout.split()
    assert sorted(counted + visit.listed()) == sorted(queried)
    visit.page.get_by_label("data-gap in retrieval:").click()
    expect(visit.page.locator("#wordings")).to_be_hidden()


def a_planned_change_is_no_fix(visit: Visit) -> None:
    for fragment in ["show=ended", "layer=schema"]:
        visit.go(fragment)
        listed = visit.listed()
        assert listed and visit.ids["planned"] not in listed
    visit.open("planned again")
    expect(visit.dialog.locator(".bar .badge")).to_have_text(["planned"])


CHECKS: list[Callable[[Visit], None]] = [
    address_holds_the_view,
    headlines_list_their_entries,
    each_figure_is_the_length_of_its_list,
    citations_lead_somewhere,
    text_stays_as_typed,
    links_go_both_ways,
    an_address_takes_a_short_id,
    search_finds_what_query_finds,
    the_page_stems_as_hcl_does,
    nothing_vanishes,
    focus_and_scroll_follow,
    the_index_is_not_written_over,
    it_opens_on_the_audit_and_the_prompt,
    a_snippet_shows_the_rarest_word,
    a_shared_link_scrolls_to_its_part,
    the_ids_in_a_finding_are_links,
    a_cell_names_the_wordings_that_it_leaves_out,
    a_planned_change_is_no_fix,
]


def time_keystrokes(page: Page) -> str:
    """From the key to the laid-out page. It depends on the machine, so it is only printed."""
    script = """() => {
        const box = document.getElementById("search");
        const text = 'the agent retrying "schema error" on refnuds';
        return [...text].map((_, at) => {
            const start = performance.now();
            box.value = text.slice(0, at + 1);
            box.dispatchEvent(new Event("input"));
            document.body.getBoundingClientRect();
            return performance.now() - start;
        });
    }"""
    # Nobody types before the page has been painted.
    page.wait_for_timeout(1000)
    times = page.evaluate(script)
    return f"a keystroke takes {statistics.median(times):.0f} ms, and the slowest took {max(times):.0f} ms"


def take_screenshots(page: Page, address: str, name: str, entry: str) -> None:
    views: list[tuple[str, Literal["light", "dark"], tuple[int, int]]] = [
        ("light", "light", DESK),
        ("dark", "dark", DESK),
        ("phone", "light", (PHONE[0], 2600)),
    ]
    for look, scheme, (width, height) in views:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": height})
        for suffix, fragment in [("", ""), ("-list", "q=retry"), ("-entry", entry)]:
            page.goto(f"{address}#{fragment}")
            page.evaluate("document.getElementById('list').scrollIntoView()" if suffix else "scrollTo(0, 0)")
            page.screenshot(path=SHOTS / f"{name}-{look}{suffix}.png")
            assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{name}-{look} scrolls sideways"


def check_log(browser: Browser, folder: Path, size: int) -> None:
    log = write_log(folder / "sql-agent", size)
    if size < 100:
        page = browser.new_page()
        take_screenshots(page, publish(log, "--results", "run.csv"), str(size), log.ids["brake"])
        page.close()
    log.write("harness_changelog/entries/ENTRY-torn.md", "No frontmatter.\n")
    log.write("prompts/summary.md", "Sum the answer up.\n")
    log.write("harness_changelog/config.toml", 'prompts = ["prompts/summary.md", "prompts/system.md"]\n')
    visit = Visit(browser, log, publish(log, "--results", "run.csv"))
    print(f"{size} entries: {time_keystrokes(visit.page)}")
    for check in CHECKS:
        visit.go()
        check(visit)
    if size >= 100:
        take_screenshots(visit.page, visit.address, str(size), log.ids["pasted"])
    assert not visit.problems, visit.problems
    visit.page.close()


def check_empty_log(browser: Browser, folder: Path) -> None:
    log = Log(folder / "new-agent")
    visit = Visit(browser, log, publish(log))
    expect(visit.page.locator("#nothing")).to_contain_text("run hcl new")
    expect(visit.page.locator("#rules")).to_contain_text("config.toml")
    visit.page.screenshot(path=SHOTS / "empty.png")
    assert not visit.problems, visit.problems


def check_measured_log(browser: Browser, folder: Path) -> None:
    log = write_measured_log(folder / "sql-agent")
    visit = Visit(browser, log, publish(log, "--results", "run.csv", "--traces", "runs"))
    page = visit.page
    page.screenshot(path=SHOTS / "measured.png")
    broken = page.locator("[data-rule=claim-broken]")
    expect(broken.locator("summary .badge")).to_have_text(["error", "warning"])
    expect(broken.locator(".tally")).to_have_text(["1", "1"])
    expect(broken.last).to_contain_text("chance is not ruled out")

    expect(page.locator("#held")).to_contain_text("28 of 56 → 0 of 56, better")
    failed = [re.compile(f": {number} of 28 conversations") for number in (14, 14, 0, 0)]
    expect(page.locator("#held .bars")).to_have_text(failed)
    expect(page.locator("#held line.fix")).to_have_count(1)
    expect(page.locator("#held p a")).to_have_count(5)

    expect(page.locator("#sizes")).to_contain_text("of a budget of 800")
    level = float(page.locator("#sizes .budget").get_attribute("y1") or "")
    assert all(0 < level < float(dot.get_attribute("cy") or "") for dot in page.locator("#sizes circle").all())

    page.get_by_role("button", name="read all").press("Enter")
    expect(page.locator(":focus")).to_have_text(LONG_RULE)
    assert not visit.problems, visit.problems
    page.close()


with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
    check_empty_log(chromium, Path(scratch, "empty"))
    check_measured_log(chromium, Path(scratch, "measured"))
    for entries in (60, 5000):
        check_log(chromium, Path(scratch, str(entries)), entries)
    print("the report works in Chromium")
