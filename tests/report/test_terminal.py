import io

from rich.console import Console

from forge_vss_verifier_suite.domain.errors import SourceError
from forge_vss_verifier_suite.domain.outcomes import (
    Findings,
    failed,
    not_applicable,
    passed,
    unchecked,
    violation,
)
from forge_vss_verifier_suite.report.summary import findings
from forge_vss_verifier_suite.report.terminal import print_result
from forge_vss_verifier_suite.report.text import printable
from tests.support.results import result_of


def printed(result, **options):
    file = io.StringIO()
    print_result(result, Console(file=file, width=200, **options))
    return file.getvalue()


def words(result):
    return [" ".join(line.split()) for line in printed(result).splitlines()]


def test_it_says_what_was_checked_what_was_not_and_why():
    counts = [
        failed("count", [violation("count_mismatch", 0.9, "Saw 4 birds.", deviation=True)], 0.8),
        passed("count", "Saw 1 dog.", 0.8),
        unchecked("count", "No model knows unicorns."),
    ]
    result = result_of(
        frames=9,
        count_containment=Findings(counts),
        perspective_depth=Findings([not_applicable("horizon", "No lines.")]),
        shadow_light=SourceError("weights_damaged", "Download them again."),
    )
    assert words(result | {"score": 0.1}) == [
        "FAIL a.png",
        "Objects FAIL Saw 4 birds.",
        "PASS Saw 1 dog.",
        "HOLD No model knows unicorns.",
        "Perspective n/a No lines.",
        "Shadows ERROR Did not run. Download them again.",
        "score 0.10, confidence 0.80, frame 5 of 9, 0.10 s, receipt 0123456789ab",
    ]
    assert words(result["verifier_results"]["perspective_depth"])[:2] == [
        "PASS a.png",
        "Perspective n/a No lines.",
    ]


def test_an_error_is_explained_once(verifier, tmp_path):
    result = verifier.verify_suite(tmp_path / "gone.png")
    assert printed(result).count(result["message"]) == 1


def test_markup_and_escape_codes_stay_text():
    text = "[bold]x[/red] :smile: \x1b]0;title\x07 \u202e\nPASS"
    result = result_of(path=text, count_containment=Findings([unchecked("count", text)]))
    assert (
        printed(result, force_terminal=True).count(r"[bold]x[/red] :smile: \x1b]0;title\x07 \u202e\nPASS")
        == 2
    )


def test_other_scripts_print_as_they_are():
    assert printable("猫 é קט") == "猫 é קט"


def test_idle_tests_share_a_line_and_what_went_unchecked_is_named():
    idle = [not_applicable(kind, "None seen.") for kind in ("shadow_length", "shadow_missing")]
    result = result_of(shadow_light=Findings([passed("direction", "One light.", 0.8), *idle]))
    left = {"verdict": "HOLD", "unchecked": [{"reason": "verifier_left_out", "message": "5 dogs: left out."}]}
    assert words(result | left)[1:-1] == [
        "Shadows PASS One light.",
        "n/a Nothing to measure: shadow length, shadow missing.",
        "Not checked - 5 dogs: left out.",
    ]


def test_a_pass_says_what_it_covers_and_shows_advisory_checks_apart():
    counts = [
        unchecked("count", "No firefly could be found.", entity="firefly", expected="1+", advisory=True),
        *(
            unchecked(
                "count", "", id=name, entity=name, expected="1+", advisory=True, reason="not_looked_for"
            )
            for name in ("moss", "fern")
        ),
        passed("count", "Saw 2 dogs.", 0.8, id="c1", entity="dogs", expected=2),
        passed("relation", "It holds.", 0.8, id="r1", entity="dogs", expected="on_sofa"),
    ]
    result = result_of(
        count_containment=Findings(counts), shadow_light=Findings([passed("direction", "One light.", 0.8)])
    ) | {"verdict": "PASS", "score": 0.875, "overall_confidence": 0.8}
    assert words(result)[1:] == [
        "Objects PASS Saw 2 dogs.",
        "PASS It holds.",
        "Shadows PASS One light.",
        "Advisory unsure No firefly could be found.",
        "skipped moss; fern.",
        "This PASS covers 2 dogs, dogs on sofa and shadows.",
        "score 0.88, confidence 0.80, 0.10 s, receipt 0123456789ab",
    ]
    assert "firefly" not in " ".join(findings(result | {"verdict": "HOLD"}))


def test_a_pass_without_claims_says_so():
    result = result_of(shadow_light=Findings([not_applicable("direction", "No shadows.")]))
    assert words(result)[-2] == "No fault was observed. Nothing was required of what is shown."
