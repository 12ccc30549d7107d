"""Rewrites located-bug.png: the report's side-by-side view of the bug in examples/shrinkage. Needs Chromium on PATH."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import bayesparity as bp

DOCS = Path(__file__).parent

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        (result,) = bp.check_suite(DOCS.parent / "examples/shrinkage/suite.toml", select="any-data", out=folder).checks
        if not result.location:
            raise SystemExit(f"The bug was not located. {result.departure}")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 920, "height": 900}, device_scale_factor=1.5)
        page.goto((Path(folder) / "index.html").as_uri())
        page.add_style_tag(
            content=".check { padding: 0 1em } .check > :not(summary, .remark, .traced, .traced-key), .aside,"
            ".remark ~ .remark { display: none }"
        )
        page.locator(".check").screenshot(path=DOCS / "located-bug.png")
