"""Uses the page of `hcl report` in Chromium, and leaves screenshots to look at. Every entry here is made up.

usage: report.py HCL SCREENSHOT_FOLDER
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, expect, sync_playwright

HCL, SHOTS = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
MARKUP = '</script><img src=x onerror="document.title=1"> & <b>bold</b> /* data */'
FIXES = [
    ("loop", "hooks", "Stop after the second identical schema error"),
    ("hallucination", "system-prompt", "Tell the agent not to invent columns"),
    ("loop", "subagent-dispatch", "Remove the SQL subagent"),
    ("hallucination", "tool-definition", "Make the column an enum of the schema"),
    ("silent-deflect", "system-prompt", "Admit when the data has no answer"),
]


def report(folder: Path, count: int, last_title: str | None = None) -> str:
    """Writes a log in which some entries supersede the one two before, and returns its page's address."""
    entries = folder / "sql-agent/harness_changelog/entries"
    entries.mkdir(parents=True)
    dice = random.Random(1)
    for number in range(count):
        phenotype, component, title = FIXES[number] if number < len(FIXES) else dice.choice(FIXES)
        if number >= len(FIXES) and dice.random() < 0.5:
            phenotype = dice.choice(["data-gap", "instrumentation", "null"])
            component = dice.choice(["retrieval", "tool-loop", "skill-pack", "eval-harness", component])
        fields = {
            "id": f"E-{number}",
            "date": str(date(2026, 3, 14) + timedelta(days=number * (4 if count < 100 else 0.1))),
            "status": "shipped",
            "component": component,
            "phenotype": phenotype,
            "supersedes": [f"E-{number - 2}"] if number % 20 in (2, 3) else [],
            "files_changed": [f"agent/{component}.py"],
        }
        head = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
        body = f"**Triggering signal.** conv-{number}x, turns 4–9.\n\n**Result.** 31/40 → 38/40; nothing regressed.\n"
        if last_title and number == count - 1:
            title = last_title
            body += f"\n{MARKUP} ![i](http://localhost:1/i.png) [l](javascript:alert(1))\n"
        (entries / f"E-{number}.md").write_text(f"---\n{head}---\n# {title}\n\n{body}")
    subprocess.run([HCL, "report", "-o", folder / "report.html"], cwd=entries, check=True, stdout=subprocess.DEVNULL)
    return (folder / "report.html").as_uri()


def behaviour(browser: Browser, address: str) -> None:
    page = browser.new_page()
    problems: list[str] = []
    page.on("request", lambda request: None if request.url.startswith(address) else problems.append(request.url))
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("console", lambda message: problems.append(message.text))
    page.goto(address)
    rows = page.locator("#entries li")
    expect(rows).to_have_count(5)
    page.get_by_label("loop in hooks: 1").click()
    expect(rows).to_contain_text(["Stop after"])
    expect(page.locator("#timeline circle")).to_have_count(1)
    page.locator("#clear").click()
    page.get_by_role("button", name="loop", exact=True).press("Enter")
    expect(rows).to_have_count(2)
    page.get_by_label("Current only").check()
    expect(rows).to_contain_text(["Remove the SQL"])

    page.reload()
    page.get_by_label("Current only").uncheck()
    page.get_by_label("Search").fill("CONV-3x enum")
    expect(rows).to_have_count(1)
    page.get_by_label("Search").fill("<b>bold")
    rows.first.get_by_role("link").press("Enter")
    expect(page.locator("#entry-title")).to_have_text(MARKUP)
    expect(page.locator("dialog div")).to_contain_text("<b>bold</b>")
    expect(page.locator("img, dialog b, [href^=javascript]")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    # Closing clears the address a moment later, which would undo a visit that is under way.
    expect(page).to_have_url(address)

    page.goto(f"{address}#E-0")
    page.reload()
    page.locator("dialog").get_by_role("link", name="E-2").click()
    expect(page.locator("#entry-title")).to_have_text("Remove the SQL subagent")
    assert not problems, problems


def looks(browser: Browser, address: str, count: int) -> None:
    views: list[tuple[str, Literal["light", "dark"], int]] = [("light", "light", 1180), ("dark", "dark", 1180), ("phone", "light", 390)]
    for name, scheme, width in views:
        page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 1500 if name == "phone" else 1060})
        page.goto(address)
        expect(page.locator("#count")).to_have_text(f"{count} of {count}")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{name} scrolls sideways"
        page.screenshot(path=SHOTS / f"{count}-{name}.png")
        page.goto(f"{address}#E-2")
        page.screenshot(path=SHOTS / f"{count}-{name}-entry.png")


with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
    behaviour(chromium, report(Path(scratch, "markup"), 5, MARKUP))
    for size in (5, 5000):
        looks(chromium, report(Path(scratch, str(size)), size), size)
    print("the report works in Chromium")
