import numpy as np
import pytest

from forge_vss_verifier_suite.domain.assertions import Claims, CountRange
from forge_vss_verifier_suite.domain.labels import Label
from forge_vss_verifier_suite.domain.vocabulary import COCO_CLASSES


@pytest.mark.parametrize(
    ("text", "noun", "colour"),
    [
        ("Bottles", "bottle", None),
        ("people", "person", None),
        ("men", "man", None),
        ("children", "child", None),
        ("geese", "goose", None),
        ("knives", "knife", None),
        ("buses", "bus", None),
        ("wine_glasses", "wine glass", None),
        ("Sofas", "couch", None),
        ("TVs", "tv", None),
        ("ties", "tie", None),
        ("the cat", "cat", None),
        ("oranges", "orange", None),
        ("orange cats", "cat", "orange"),
        ("Gray  car", "car", "grey"),
        ("cactus", "cactus", None),
        ("pasta", "pasta", None),
        ("gloves", "glove", None),
        ("maple leaves", "maple leaf", None),
        ("cookies", "cookie", None),
        ("police", "police", None),
        ("red pandas", "red panda", None),
        ("glasses", "glasses", None),
        ("boxes", "box", None),
        ("cups of tea", "cup of tea", None),
    ],
)
def test_spelling_makes_no_difference_to_a_label(text, noun, colour):
    label = Label.from_text(text)
    assert (label.noun, label.colour, label.text) == (noun, colour, text)


def test_every_class_is_its_own_noun():
    assert [Label.from_text(name).noun for name in COCO_CLASSES] == list(COCO_CLASSES)


@pytest.mark.parametrize(
    ("value", "ends"),
    [(0, (0, 0)), (np.int64(5), (5, 5)), (" 5", (5, 5)), ("2+", (2, None)), ("2 - 4", (2, 4))],
)
def test_a_count_is_a_number_or_a_range(value, ends):
    assert CountRange.from_value(value) == CountRange(*ends)


@pytest.mark.parametrize(
    ("phrase", "relation", "target"),
    [
        ("inside_box", "inside", "box"),
        ("Inside a box", "inside", "box"),
        ("in_front_of_teddy_bear", "in_front_of", "teddy bear"),
        ("on top of the table", "on", "table"),
        ("next_to_onion", "beside", "onion"),
    ],
)
def test_a_relation_is_split_from_its_target(phrase, relation, target):
    (claim,) = Claims.from_arguments(None, {"cat": phrase}).relations
    assert (claim.relation, claim.target.noun) == (relation, target)


def test_a_count_says_how_many_subjects_each_relation_needs():
    claims = Claims.from_arguments({"Apples": "3+"}, {"apple": ["inside_bowl", "left_of_cup"]})
    assert [claim.subjects for claim in claims.relations] == [3, 3]


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        *(("count_assertions", {"cat": bad}) for bad in (-1, 1.5, True, "many", "4-2", None)),
        ("count_assertions", ["cat"]),
        ("count_assertions", {"": 1}),
        ("count_assertions", {3: 1}),
        ("count_assertions", {f"thing{n}": 1 for n in range(201)}),
        *(("containment_assertions", {"cat": bad}) for bad in ("near_box", "inside", "in_front_of", [], 3)),
        ("scene_type", "underwater"),
        *(("light_source_count", bad) for bad in (0, 9, 1.5, True, "2")),
    ],
)
def test_a_wrong_argument_is_named(argument, value):
    with pytest.raises(ValueError, match=argument):
        Claims.from_arguments(**{argument: value})


def test_typed_assertions_may_not_contradict_each_other():
    with pytest.raises(ValueError, match="two different counts"):
        Claims.from_text(["cat=1", "cat=2"], [])


def test_a_later_count_replaces_an_earlier_one_unless_both_are_to_hold():
    three, two = Claims.from_text(["apples=3"], ["apples=in_bowl"]), Claims.from_text(["apple=2"], [])
    assert ((three + two).counts, (three + two).relations[0].subjects) == (two.counts, 2)
    assert (three & two).counts == three.counts + two.counts
