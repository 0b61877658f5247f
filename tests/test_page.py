"""The page, in headless Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import serving

HOSTILE = '🙂 <img src=x onerror="window.ran=1"><script>window.ran=1</script> you moron'
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--no-proxy-server"])


@pytest.fixture
def page(browser):
    page, errors, urls = browser.new_page(viewport={"width": 360, "height": 740}), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360]
    assert not errors
    assert all(url.startswith(("http://127.0.0.1:", "blob:")) for url in urls)
    page.close()


def test_typing_shows_the_verdict_and_html_stays_text(page, server):
    page.goto(server.url)
    page.locator("#post").fill(HOSTILE)
    expect(page.locator("#verdict")).to_have_text("Offensive English")
    expect(page.locator("#marked")).to_have_text(HOSTILE)
    expect(page.locator("#marked > *")).to_have_text(["moron"])
    page.locator("#post").fill("اسكت يا حقير")
    expect(page.locator("#marked mark").last).to_have_text("حقير")
    for part in ("#post", "#marked"):
        expect(page.locator(part)).to_have_css("direction", "rtl")
    page.locator("#post").fill("")
    expect(page.locator("#verdict")).to_be_hidden()


def test_categories_are_shown(page, server_with_categories):
    page.goto(server_with_categories.url)
    page.locator("#post").fill("the threat")
    expect(page.locator(".badge")).to_have_text("threat")
    assert set(page.locator(".meter span").all_inner_texts()) == {"score", "hate", "insult", "threat"}


def test_reviewing_a_dropped_file_by_keyboard_gives_labels_to_train_on(page, server, run):
    posts = [f"{'you idiot' if n % 2 else 'nice weather'} {n}" for n in range(60)] + [HOSTILE]
    content = (
        "".join(json.dumps({"id": f"00{n}", "body": text}) + "\n" for n, text in enumerate(posts))
        + "broken\n"
    )
    page.goto(server.url)
    drop = "text => { let d = new DataTransfer(); d.items.add(new File([text], '<b>.jsonl')); return d }"
    page.dispatch_event("#drop", "drop", {"dataTransfer": page.evaluate_handle(drop, content)})
    expect(page.locator("#counts")).to_have_text("31 of 62 flagged, 0 chosen by you")
    scores = page.locator(".score").all_inner_texts()
    assert (len(scores), scores) == (50, sorted(scores, reverse=True))

    page.locator("#threshold").press("Home")
    expect(page.locator("#counts")).to_have_text("61 of 62 flagged, 0 chosen by you")
    page.locator("#threshold").fill("0.5")
    page.locator("#order").select_option("file")
    page.locator("#order").focus()
    for key in ("Tab", "Tab", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#counts")).to_have_text("32 of 62 flagged, 1 chosen by you")
    page.locator("#more").press("Enter")
    expect(page.locator("#rows li").last).to_contain_text("malformed")
    expect(page.locator("#rows .post").nth(60)).to_have_text(HOSTILE)

    with page.expect_download() as download:
        page.locator("#download").press("Enter")
    download.value.save_as("labels.jsonl")
    rows = [json.loads(line) for line in download.value.path().read_text(encoding="utf-8").splitlines()]
    assert rows[0] == {"id": "000", "text": posts[0], "label": "OFF", "reviewed": True}
    assert [row["label"] for row in rows[1:3]] == ["OFF", "NOT"]
    assert run("train", "labels.jsonl", "-o", "model").status == 0


def test_a_key_and_a_column_are_asked_for(page, write):
    with serving(key="secret") as server:
        page.goto(server.url)
        page.locator("#key").fill("secret")
        page.keyboard.press("Enter")
        expect(page.locator("#model")).not_to_be_empty()
        page.locator("#file").set_input_files(write("a.csv", "who;said\nanna;you moron\n"))
        expect(page.locator("#file-status")).to_contain_text("'who', 'said'")
        page.get_by_label("Text column").fill("said")
        page.keyboard.press("Enter")
        expect(page.locator("#counts")).to_contain_text("1 of 1 flagged")


def test_the_api_s_page(page, server):
    page.goto(f"{server.url}/docs")
    expect(page.locator("h2")).to_have_text(
        ["POST /v1/check", "POST /v1/score", "GET /v1/model", "GET /health", "Errors"]
    )
