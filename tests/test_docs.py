import multiprocessing
import re

from scripts import reference
from tests.support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def test_the_reference_is_up_to_date():
    with multiprocessing.get_context("spawn").Pool(1) as fresh:  # click remembers how other tests called a command
        pages = fresh.apply(reference.pages)
    stale = [page.name for page, content in pages.items() if page.read_text() != content]
    assert stale == [], "run: python -m scripts.reference"


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text())]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
