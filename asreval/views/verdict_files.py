"""A verdict for machines: JSON, and JUnit's XML."""

import json
import re
from dataclasses import asdict
from xml.etree import ElementTree

from asreval.gate.verdict import Verdict
from asreval.views.terminal.text import printable
from asreval.views.verdict import verdict_text

_NOT_XML = re.compile("[\ufffe\uffff]")  # beyond what `printable` spells out


def verdict_json(verdict: Verdict, run_id: str) -> str:
    content = {
        "passed": verdict.passed,
        "failures": verdict.failures,
        "run_id": run_id,
        "baseline_run": verdict.baseline_run,
        "baseline_system": verdict.baseline_system,
        "limits": asdict(verdict.gate),
        "notes": verdict.notes,
        "much_worse": [
            {"system": rise.system, "slice": rise.slice, "value": rise.value, "delta": rise.size}
            for rise in verdict.much_worse
        ],
        **{name: getattr(verdict, name).to_pylist() for name in Verdict.TABLES},
    }
    return json.dumps(content, ensure_ascii=False, allow_nan=False, indent=2) + "\n"


def verdict_junit(verdict: Verdict, run_id: str) -> str:
    """A test case for each thing that the gate looked at."""
    sizes = {"tests": str(len(verdict.checks)), "failures": str(len(verdict.failures)), "errors": "0"}
    root = ElementTree.Element("testsuites", sizes)
    suite = ElementTree.SubElement(root, "testsuite", sizes, name=f"asreval {run_id}")
    for check in verdict.checks:
        case = ElementTree.SubElement(suite, "testcase", classname=printable(check.system), name=printable(check.name))
        if check.failure:
            ElementTree.SubElement(case, "failure", message=printable(check.failure)).text = printable(check.failure)
    ElementTree.SubElement(suite, "system-out").text = verdict_text(verdict)
    ElementTree.indent(root)
    return _NOT_XML.sub("\ufffd", ElementTree.tostring(root, "utf-8", xml_declaration=True).decode()) + "\n"
