import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forge_vss_verifier_suite.judge.errors import UnreadableReply
from forge_vss_verifier_suite.judge.replies import json_values, read_json

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)
words = st.text(st.characters(exclude_characters="<", exclude_categories=["Cs"]), max_size=12)
things = st.lists(
    st.fixed_dictionaries({"label": words, "bbox_2d": st.lists(st.integers(0, 999), min_size=4, max_size=4)}),
    min_size=1,
    max_size=5,
)
answers = things | things.map(lambda found: {"objects": found})
WRAPPINGS = [
    "%s",
    "```json\n%s\n```",
    "Here is what I see [1], as {asked}:\n%s\nAnything else?",
    '<think>Perhaps {"objects": []} or [{"label"</think>%s',
    'Perhaps {"objects": []}\n</think>\n\n```\n%s\n```',
    "\n\n\N{ZERO WIDTH NO-BREAK SPACE}%s",
]


@seeded
@given(answers, st.sampled_from(WRAPPINGS), st.sampled_from([None, 2]))
def test_the_final_answer_is_read_through_any_wrapping(answer, wrapping, indent):
    assert read_json(wrapping % json.dumps(answer, indent=indent)) == answer


@seeded
@given(answers, st.sampled_from(WRAPPINGS))
def test_no_cut_of_an_answer_can_be_read(answer, wrapping):
    text = json.dumps(answer)
    for cut in range(len(text)):
        with pytest.raises(UnreadableReply):
            read_json(wrapping.partition("%s")[0] + text[:cut])


@seeded
@given(st.lists(st.sampled_from([*'{}[]":,1 \\', "null", "NaN", '"a"', "<think>", "</think>", "```"])))
def test_noise_is_json_or_unreadable_and_never_a_crash(pieces):
    try:
        values = json_values("".join(pieces))
    except UnreadableReply:
        return
    assert all(isinstance(value, dict | list) for value in values)


@pytest.mark.parametrize(
    "text",
    [
        '{"label": "a", "bbox_2d": [1, 2, 3, 4], "bbox_2d": [5, 6, 7, 8]}',
        '<think>{"objects": []}',
        '[{"a": 1}] and also [{"b": 2}]',
        '[{"a": 1} {"b": 2}]',
        "{'objects': []}",
        '{"a": NaN}',
        "I see three birds.",
        "[" * 100_000,
    ],
    ids=lambda text: text[:24],
)
def test_a_doubtful_reply_is_not_repaired(text):
    with pytest.raises(UnreadableReply):
        read_json(text)


def test_an_answer_given_twice_is_one_answer():
    assert read_json('{"a": 1}\nThat is:\n```json\n{"a":1}\n```') == {"a": 1}


@pytest.mark.parametrize(
    "text",
    [
        "I'm sorry, I can\N{RIGHT SINGLE QUOTATION MARK}t see any image. []",
        'I cannot identify people in photos, so the list is empty: {"objects": []}',
        '{"issues": []}\nI am unable to view the frames.',
        'No image was attached.\n```json\n{"objects": []}\n```',
        '{"objects": [], "error": "the image could not be loaded"}',
    ],
)
def test_an_empty_answer_from_a_model_that_did_not_look_is_no_answer(text):
    with pytest.raises(UnreadableReply):
        read_json(text)


@pytest.mark.parametrize(
    "text",
    [
        'I cannot see any dogs in the image. {"objects": []}',
        'I could not identify any faults. {"objects": []}',
        '{"objects": [], "error": null}',
        '{"objects": [], "note": "a sign reads: I cannot help you"}',
    ],
)
def test_having_seen_none_is_an_answer(text):
    assert read_json(text)["objects"] == []
