"""Terminal, HTML, JSON, JUnit and Markdown, each written from a `RunResult` alone."""

from bayesparity.report import terminal
from bayesparity.report.folder import check_folder, write_page, write_reports
from bayesparity.report.html import check_html
from bayesparity.report.saving import saving
from bayesparity.report.store import check_from_json, check_to_json, read_results
from bayesparity.report.text import check_text

__all__ = [
    "check_folder",
    "check_from_json",
    "check_html",
    "check_text",
    "check_to_json",
    "read_results",
    "saving",
    "terminal",
    "write_page",
    "write_reports",
]
