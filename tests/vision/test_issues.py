import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forge_vss_verifier_suite.vision import _parse_issues
from forge_vss_verifier_suite.vision.issues import as_finding

ISSUE = {"severity": "error", "where": "frame 2", "what": "The {left} arm is detached."}
REPLY = json.dumps({"issues": [ISSUE]})


@pytest.mark.parametrize(
    "reply",
    [
        REPLY,
        f"```json\n{REPLY}\n```",
        f"I looked at [4] frames {{carefully}}.\n{REPLY}\nHope this helps!",
        REPLY.replace("issues", "Issues").replace("error", " ERROR").replace("what", "WHAT"),
        REPLY.replace("error", "Critical"),
        f'<think>{{"issues": []}}</think>{REPLY}',
        f'A clean clip would be {{"issues": []}}, but: {REPLY}',
        f'{REPLY} and otherwise {{"issues": []}}',
        json.dumps([ISSUE]),
        json.dumps({"issues": ISSUE}),
        json.dumps({"review": {"issues": [None, [ISSUE], 7, {}]}}),
    ],
)
def test_an_issue_is_read_however_the_reply_wraps_it(reply):
    assert _parse_issues(reply) == [ISSUE]


def test_odd_items_are_kept_as_warnings():
    items = ["A hand is missing.", {"problem": "Torn frame"}, {"severity": "info", "what": "Dim"}]
    issues = _parse_issues(json.dumps({"issues": items}))
    assert [issue["what"] for issue in issues] == ["A hand is missing.", "Torn frame", "Dim"]
    assert {issue["severity"] for issue in issues} == {"warning"}


@pytest.mark.parametrize("reply", ['{"issues": []}', 'All fine.\n```\n{"ISSUES": [ ]}\n```'])
def test_only_an_empty_list_is_clean(reply):
    assert _parse_issues(reply) == []


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot help.",
        "{}",
        "[]",
        '{"issues": null}',
        '{"issues": [null]}',
        '{"issues": [',
        '<think>{"issues": []}',
    ],
)
def test_anything_else_is_no_verdict(reply):
    assert _parse_issues(reply) is None


def test_a_cut_off_reply_keeps_its_whole_issues_and_says_so():
    whole = ISSUE | {"what": "An arm is detached."}
    first, second = _parse_issues(json.dumps({"issues": [whole, whole]})[:-20])
    assert first == whole
    assert "cut off" in second["what"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=4), st.integers(0, 400))
def test_no_issue_is_lost_and_no_part_of_a_reply_reads_as_clean(whats, length):
    reply = json.dumps({"issues": [ISSUE | {"what": what} for what in whats]})
    assert [issue["what"] for issue in _parse_issues(reply)] == [what.strip() for what in whats]
    assert _parse_issues(reply[:length]) != []


@pytest.mark.parametrize(
    ("where", "span"),
    [
        ("Frame 2, top left", (2.0, None)),
        ("frames 2-3", (2.0, 3.0)),
        ("the last frame", (4.0, None)),
        ("3", (3.0, None)),
        ("top left", (1.0, 4.0)),
        ("frame 0", (1.0, 4.0)),
        ("frame 99", (1.0, 4.0)),
    ],
)
def test_a_finding_lies_at_the_frames_that_the_judge_names(where, span):
    finding = as_finding(ISSUE | {"where": where}, [1.0, 2.0, 3.0, 4.0])
    assert (finding.time_s, finding.end_s) == span
