"""junit.xml: one test case a check. It is red exactly when the run's exit code is not 0."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bayesparity.report import wording
from bayesparity.report.text import check_text
from bayesparity.results import RunResult

# A known difference is skipped, as pytest reports an expected failure.
OUTCOMES = {"fail": "failure", "error": "error", "inconclusive": "error", "known": "skipped", "pass": "system-out"}


def run_junit(run: RunResult) -> str:
    root = Element("testsuites", name="bayesparity")
    suite = _add(root, "testsuite", name=run.title)
    properties = _add(suite, "properties")
    facts = {"seed": str(run.seed), "command": run.command, "recorded": wording.recorded_notice(run.checks)}
    for name, value in {**facts, **wording.all_versions(run)}.items():
        if value:
            _add(properties, "property", name=name, value=value)
    for check in run.checks:
        case = _case(suite, wording.title_of(check), check.section or run.title, check.seconds)
        details = {} if check.verdict == "pass" else {"type": check.verdict, "message": check.summary}
        _add(case, OUTCOMES[check.verdict], **details).text = check_text(check)
    for skipped in run.not_run:
        _add(_case(suite, skipped.name, run.title), "skipped", type="not run", message=skipped.reason)
    if not run.checks:
        _add(_case(suite, "run", run.title), "error", type="error", message=wording.headline(run))
    for total, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        # Jenkins' schema has no `skipped` on the outer element.
        for element in (suite,) if total == "skipped" else (root, suite):
            element.set(total, str(len(suite.findall(f".//{tag}"))))
    suite.set("time", f"{run.seconds:.3f}")
    if run.started:
        suite.set("timestamp", wording.one_line(run.started))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{wording.SIGNATURE}\n{tostring(root, encoding="unicode")}\n'


def _case(suite: Element, name: str, group: str, seconds: float = 0.0) -> Element:
    return _add(suite, "testcase", name=name, classname=group, time=f"{seconds:.3f}")


def _add(parent: Element, tag: str, **attributes: str) -> Element:
    return SubElement(parent, tag, {name: wording.one_line(value) for name, value in attributes.items()})
