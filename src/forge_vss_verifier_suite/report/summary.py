"""What every report reads from a result."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from ..domain.results import Check, Result, VerifierResult, Violation
from ..domain.video import VideoResult
from .text import listed, plural, words

TITLES = {"count_containment": "Objects", "perspective_depth": "Perspective", "shadow_light": "Shadows"}
# Not the verdicts' own words, since an advisory check moves no verdict.
ADVISORY_MARKS = {"PASS": "met", "HOLD": "unsure", "FAIL": "unmet", "NOT_APPLICABLE": "n/a"}

AnyResult = Result | VideoResult


def _fields(result: AnyResult) -> Mapping[str, Any]:
    return result


def is_video(result: AnyResult) -> bool:
    return "video_sha256" in result


def sha256_of(result: AnyResult) -> str | None:
    """Of the file that was verified."""
    return cast(str | None, _fields(result)["video_sha256" if is_video(result) else "image_sha256"])


def parts(result: AnyResult) -> list[VerifierResult]:
    """A video has none."""
    if "verifier" in result:
        return [cast(VerifierResult, result)]
    return list(_fields(result).get("verifier_results", {}).values())


def checks(result: AnyResult) -> list[Check]:
    holders = [result] if is_video(result) else parts(result)
    return [check for holder in holders for check in _fields(holder).get("checks", ())]


def required(result: AnyResult) -> list[Check]:
    return [check for check in checks(result) if not check.get("advisory")]


def advisory(result: AnyResult) -> list[Check]:
    return [check for check in checks(result) if check.get("advisory")]


def advisory_lines(result: AnyResult) -> list[tuple[str, str]]:
    """A mark and a message for each advisory check, with those that no model looked for in one line."""
    lines, skipped = [], []
    for check in advisory(result):
        if check.get("reason") == "not_looked_for":
            skipped.append(claim_of(check))
        else:
            lines.append((ADVISORY_MARKS[check["verdict"]], check["message"]))
    return [*lines, ("skipped", f"{'; '.join(skipped)}.")] if skipped else lines


def violations(result: AnyResult) -> list[tuple[Violation, bool]]:
    """Each violation and whether it is hard, the hard ones first. Reports number them in this order."""
    hard = [(found, True) for part in parts(result) for found in part["hard_violations"]]
    return hard + [(found, False) for part in parts(result) for found in part["soft_violations"]]


def faults(result: AnyResult) -> list[tuple[str, bool, str]]:
    """The type of each violation of a picture or finding of a video, whether it is hard, and its message."""
    found = [(each["type"], hard, each["message"]) for each, hard in violations(result)]
    return found + [
        (each["type"] or "judge", severity == "error", each["description"])
        for severity in ("error", "warning")
        for each in _fields(result).get("findings", ())
        if each["severity"] == severity
    ]


def models(result: AnyResult) -> list[str]:
    holders = [result] if is_video(result) else parts(result)
    return list(dict.fromkeys(model for holder in holders for model in _fields(holder)["models"]))


def problem(result: AnyResult) -> str:
    """Why a result is an error or a verifier did not run. Empty if there is no such thing."""
    fields = _fields(result)
    keys = ("message", "validation_message", "reason", "error_code")
    return next((str(fields[key]) for key in keys if fields.get(key)), "")


def not_checked(result: AnyResult) -> list[str]:
    """What was asked for and that no check answered. Results of version 0.1 only give its number."""
    fields = _fields(result)
    if "unchecked" in fields:
        return [entry["message"] for entry in fields["unchecked"]]
    count = fields.get("assertions_left_out", 0) + len(fields.get("unrouted_assertions", ()))
    return [f"{plural(count, 'assertion')} went to no verifier that ran."] if count else []


def nothing_to_measure(some: Iterable[Check]) -> str:
    """Names the tests that did not apply. Empty if all did."""
    kinds = dict.fromkeys(words(check["kind"]) for check in some if check["verdict"] == "NOT_APPLICABLE")
    return f"Nothing to measure: {', '.join(kinds)}." if kinds else ""


def sum_of_faults(result: AnyResult) -> str:
    """Why a picture with no hard violation fails. Empty for any other."""
    found = violations(result)
    if result["verdict"] != "FAIL" or not found or found[0][1]:
        return ""
    return f"{plural(sum(each['deviation'] for each, _ in found), 'soft violation')} add up to FAIL."


def reasons(result: AnyResult) -> list[str]:
    """In words, why the verdict is what it is. Empty for a PASS."""
    if result["verdict"] == "PASS":
        return []
    if note := sum_of_faults(result):
        return [note, *(each["message"] for each, _ in violations(result) if each["deviation"])]
    hard = [message for _, is_hard, message in faults(result) if is_hard]
    if result["verdict"] == "FAIL" and hard:
        return list(dict.fromkeys(hard))
    lines = [problem(result), *map(problem, parts(result))]
    lines += [check["message"] for check in required(result) if check["verdict"] in ("FAIL", "HOLD")]
    lines += [message for _, _, message in faults(result) if is_video(result)]
    return list(dict.fromkeys(filter(None, [*lines, *not_checked(result)])))


def findings(result: AnyResult) -> list[str]:
    """In words, all that kept a result from being a PASS, with the reasons for its verdict first."""
    lines = [*reasons(result), *map(problem, parts(result))]
    lines += [check["message"] for check in required(result) if check["verdict"] == "HOLD"]
    return list(dict.fromkeys(filter(None, [*lines, *not_checked(result)])))


def claim_of(check: Check) -> str:
    """The claim that a check answers, in a few words. Empty for a test of geometry."""
    entity, expected = check.get("entity"), check.get("expected")
    if not entity or check.get("id") == check["kind"]:
        return ""
    if check["kind"] == "count":
        return f"no {entity}" if expected == 0 else entity if expected == "1+" else f"{expected} {entity}"
    return f"{entity} {words(expected)}" if check["kind"] == "relation" else entity


def coverage(result: AnyResult) -> str:
    """What a PASS vouches for. Empty for another verdict."""
    if result["verdict"] != "PASS":
        return ""
    claims = [claim_of(check) for check in required(result) if check["verdict"] == "PASS"]
    tests = [
        TITLES[part["verifier"]].lower()
        for part in parts(result)
        if part["verifier"] != "count_containment" and any(c["verdict"] == "PASS" for c in required(part))
    ]
    tests += ["the scan for broken frames"] * is_video(result)
    covered = list(dict.fromkeys(filter(None, [*claims, *tests])))
    said = f"This PASS covers {listed(covered)}." if covered else "No fault was observed."
    return said if any(claims) else f"{said} Nothing was required of what is shown."
