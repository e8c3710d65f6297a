"""Counts the tests in a JUnit or TRX report."""

from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import parse

from stoat_client.errors import StoatError

_TRX_SKIPPED = ("NotExecuted", "Inconclusive", "Pending")
_TRX_BROKEN_RUN = ("Failed", "Error", "Aborted", "Timeout")


def count_tests(path: Path) -> Counter[str]:
    """How many `passed`, `failed` and were `skipped`. The totals that a report states are often wrong."""
    try:
        root = parse(path, forbid_dtd=True).getroot()
    except DefusedXmlException:
        raise StoatError(f"{path} has a DTD or entities, which a test report may not have.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise StoatError(f"{path} is not well-formed XML: {error}.") from None
    assert root is not None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag in ("testsuites", "testsuite"):
        return _junit(root)
    if root.tag == "TestRun":
        return _trx(root)
    raise StoatError(f"{path} is neither a JUnit nor a TRX report: it starts with <{root.tag}>.")


def _has_child(element: Element, *tags: str) -> bool:
    return any(child.tag in tags for child in element)


def _junit(root: Element) -> Counter[str]:
    counts: Counter[str] = Counter()
    for element in root.iter():
        # A suite that could not be set up holds its error itself.
        if element.tag in ("testcase", "testsuite") and _has_child(element, "failure", "error"):
            counts["failed"] += 1
        elif element.tag == "testcase":
            skipped = _has_child(element, "skipped") or element.get("status") in ("notrun", "disabled")
            counts["skipped" if skipped else "passed"] += 1
    return counts


def _trx(root: Element) -> Counter[str]:
    counts: Counter[str] = Counter()
    for result in root.iter("UnitTestResult"):
        outcome = result.get("outcome")
        if result.find("InnerResults/UnitTestResult") is not None:
            continue  # it only sums up its rows of data
        if outcome == "Passed":
            counts["passed"] += 1
        else:
            counts["skipped" if outcome in _TRX_SKIPPED else "failed"] += 1
    # A test host that crashed leaves only the results from before.
    if not counts["failed"] and any(
        run.get("outcome") in _TRX_BROKEN_RUN for run in root.iter("ResultSummary")
    ):
        counts["failed"] = 1
    return counts
