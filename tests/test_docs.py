import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_python_examples_run(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for example in blocks(page, "python"):
        exec(example, {})


def test_the_readme_shows_the_real_verdict(run):
    assert run("check", "Du er en idiot").out in PAGES[0].read_text(encoding="utf-8")


def test_the_benchmarks_are_of_this_model(built_in):
    assert built_in.model in (ROOT / "docs/benchmarks.md").read_text(encoding="utf-8")
