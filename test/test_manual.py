"""The manual says what the declarations say, and its links lead somewhere."""

import re

import pytest

import manual

README = manual.PAGES[0].parents[1] / "README.md"


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_tables_are_current(page):
    text = page.read_text("utf-8")
    assert manual.filled(text) == text, "run: python test/support/manual.py"


def test_each_table_stands_once():
    text = "".join(page.read_text("utf-8") for page in manual.PAGES)
    assert sorted(found[2] for found in manual.MARKED.finditer(text)) == sorted(manual.TABLES)


@pytest.mark.parametrize("page", [README, *manual.PAGES], ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"`[^`\n]+`", "code", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{path}#{anchor}"


def test_readme_lists_every_page():
    text = README.read_text("utf-8")
    assert [page.name for page in manual.PAGES if f"(docs/{page.name})" not in text] == []
