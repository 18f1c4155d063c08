from dataclasses import replace

import numpy as np
import pytest

from forge_vss_verifier_suite.checks.shadows.examination import examine
from forge_vss_verifier_suite.domain.geometry import Box, Point, Size
from forge_vss_verifier_suite.domain.shadows import BareFoot, Shadows
from tests.support.shadows import SIZE, Field, around, lamp, shaken, sun

SEEDS = range(25)
ROW = Field(np.array([[-3, 9, 1.8], [-1, 12, 1.5], [1, 10, 2.0], [3, 11, 1.6]]))


def verdicts(findings):
    return {outcome.check["kind"]: outcome.check["verdict"] for outcome in findings.outcomes}


def violations(findings):
    return [found for outcome in findings.outcomes for found in outcome.violations]


def setting(seed):
    rng = np.random.default_rng(seed)
    return rng, Field.random(rng, rng.integers(4, 7)), rng.uniform(0, 360), rng.uniform(30, 55)


@pytest.mark.parametrize("horizon_known", [True, False])
def test_any_sun_through_any_camera_passes_though_points_stray_within_their_spread(horizon_known):
    for seed in range(60):
        rng, field, azimuth, elevation = setting(seed)
        pairs = [shaken(rng, pair) for pair in field.pairs(sun(azimuth, elevation))]
        findings = examine(field.shadows(pairs) if horizon_known else Shadows(tuple(pairs)), SIZE, 1)
        assert not violations(findings), seed
        assert verdicts(findings)["shadow_direction"] == "PASS"


def test_a_lamp_among_the_objects_is_one_light():
    for seed in SEEDS:
        rng, field, *_ = setting(seed)
        pairs = field.pairs(lamp(*rng.uniform([-2, 8, 4.5], [2, 13, 7])))
        findings = examine(field.shadows(pairs), SIZE, 1)
        assert "FAIL" not in verdicts(findings).values(), seed
        assert verdicts(findings)["shadow_direction"] == "PASS", seed


def test_the_light_is_found_in_front_of_the_camera_and_behind_it():
    for seed in SEEDS:
        _, field, azimuth, elevation = setting(seed)
        light = sun(azimuth, elevation)
        (found,) = examine(field.shadows(field.pairs(light, spread=0.01)), SIZE, 1).observations["lights"]
        true = field.see(light)
        assert found["behind_camera"] == (true[2] < 0)
        centred = [np.array([x - 600 * w, y - 450 * w, 1000 * w]) for x, y, w in (found["point"], true)]
        assert centred[0] @ centred[1] / np.prod(np.linalg.norm(centred, axis=1)) > 0.999, seed


def test_the_region_holds_the_light():
    light = sun(10, 20)
    (found,) = examine(ROW.shadows(ROW.pairs(light)), SIZE, 1).observations["lights"]
    x, y, w = ROW.see(light)
    assert around(*found["region_xy"], pad=0).intersection(around((x / w, y / w), pad=0.5)) == 1


def test_a_turned_shadow_fails_and_its_object_is_named():
    for seed in SEEDS:
        rng, field, azimuth, elevation = setting(seed)
        pairs, odd = field.pairs(sun(azimuth, elevation)), rng.integers(len(field.posts))
        pairs[odd] = field.pair(odd, sun(azimuth + rng.uniform(70, 290), elevation))
        findings = examine(field.shadows(pairs), SIZE, 1)
        (found,) = violations(findings)
        assert verdicts(findings)["shadow_direction"] == "FAIL", seed
        assert (found["type"], found["bbox_xyxy"]) == (
            "shadow_direction_conflict",
            pairs[odd].object_box.to_json(),
        )
        assert found["shadows"][0].startswith(f"shadow_{'ABCDEF'[odd]}_")
        assert 2 <= len(found["shadows"]) <= 3
        assert [record["culprit"] for record in findings.observations["shadows"]] == [
            p is pairs[odd] for p in pairs
        ]


@pytest.mark.parametrize(("mirror", "scale"), [(True, 1), (False, 3), (True, 0.5)])
def test_mirroring_or_scaling_changes_no_verdict(mirror, scale):
    def moved(point):
        return Point((SIZE.width - point.x if mirror else point.x) * scale, point.y * scale)

    for seed in SEEDS:
        rng, field, azimuth, elevation = setting(seed)
        pairs = field.pairs(sun(azimuth, elevation))
        pairs[0] = field.pair(0, sun(azimuth + rng.uniform(0, 40), elevation), stretch=rng.uniform(1, 2))
        points = [[moved(p) for p in (pair.object_base, pair.object_top, pair.shadow_tip)] for pair in pairs]
        twins = [
            replace(pair, object_base=base, object_top=top, shadow_tip=tip, spread_px=pair.spread_px * scale)
            for pair, (base, top, tip) in zip(pairs, points, strict=True)
        ]
        size = Size(*(int(side * scale) for side in SIZE))
        assert verdicts(examine(Shadows(tuple(pairs)), SIZE, 1)) == verdicts(
            examine(Shadows(tuple(twins)), size, 1)
        )


@pytest.mark.parametrize("spread", [3.0, 6.0])
def test_a_shadow_that_is_further_off_has_a_larger_deviation_and_a_lower_probability(spread):
    checks = []
    for turn in (0, 12, 24, 150):
        pairs = ROW.pairs(sun(120, 35), spread=spread)
        pairs[1] = ROW.pair(1, sun(120 + turn, 35), spread=spread)
        findings = examine(ROW.shadows(pairs), SIZE, 1)
        checks.append(findings.outcomes[0].check)
        assert findings.observations["deviation_deg"] == checks[-1]["deviation_deg"]
    degrees, probabilities = ([check[key] for check in checks] for key in ("deviation_deg", "probability"))
    assert (checks[0]["verdict"], checks[-1]["verdict"]) == ("PASS", "FAIL")
    assert degrees[0] < checks[0]["uncertainty_deg"]
    assert (degrees, probabilities) == (sorted(set(degrees)), sorted(set(probabilities), reverse=True))


@pytest.mark.parametrize(("stretch", "verdict"), [(1.0, "PASS"), (0.4, "PASS"), (2.4, "HOLD")])
def test_a_faint_shadow_that_points_the_right_way_is_held_only_if_too_long(stretch, verdict):
    pairs = [*ROW.pairs(sun(90, 40))[:3], ROW.pair(3, sun(90, 40), score=0.35, stretch=stretch)]
    assert verdicts(examine(ROW.shadows(pairs), SIZE, 1))["shadow_length"] == verdict


def test_a_doubtful_shadow_holds_and_a_faint_one_is_not_tested():
    for score, verdict in ((0.7, "HOLD"), (0.3, "PASS")):
        pairs = [*ROW.pairs(sun(90, 40))[:3], ROW.pair(3, sun(250, 40), score=score)]
        assert verdicts(examine(ROW.shadows(pairs), SIZE, 1))["shadow_direction"] == verdict


def test_two_shadows_that_point_apart_may_be_a_lamps_but_two_that_meet_cannot():
    apart = [ROW.pair(index, lamp(0, 10, 5)) for index in (0, 3)]
    meeting = [ROW.pair(0, sun(270, 40)), ROW.pair(3, sun(90, 40))]
    assert verdicts(examine(ROW.shadows(apart), SIZE, 1))["shadow_direction"] == "HOLD"
    assert verdicts(examine(ROW.shadows(meeting), SIZE, 1))["shadow_direction"] == "FAIL"


@pytest.mark.parametrize("count", [0, 1])
def test_fewer_than_two_shadows_leave_nothing_to_compare(count):
    found = verdicts(examine(Shadows(tuple(ROW.pairs(sun(90, 40))[:count])), SIZE, 1))
    assert found["shadow_direction"] == found["shadow_length"] == "NOT_APPLICABLE"


def test_points_that_coincide_are_not_tested():
    spot = Point(5, 5)
    pairs = [replace(pair, object_top=pair.object_base) for pair in ROW.pairs(sun(90, 40))]
    pairs.append(replace(pairs[0], object_base=spot, object_top=spot, shadow_tip=spot))
    findings = examine(Shadows(tuple(pairs)), SIZE, 1)
    assert not any(record["tested"] for record in findings.observations["shadows"])


@pytest.mark.parametrize("lights", [2, 3])
def test_declared_lights_are_allowed_and_one_more_is_a_violation(lights):
    for seed in range(8):
        _, field, azimuth, _ = setting(seed)
        suns = [sun(azimuth + 55 * k, 40) for k in range(lights)]
        shadows = field.shadows([field.pair(i, light) for i in range(4) for light in suns])
        allowed = examine(shadows, SIZE, lights)
        assert not violations(allowed), seed
        assert len(allowed.observations["lights"]) == lights
        found = violations(examine(shadows, SIZE, lights - 1))[0]
        assert found["type"] in ("multiple_light_sources", "shadow_direction_conflict")
        assert found["type"] == "shadow_direction_conflict" or found["observed"] == lights


def test_a_crowd_of_shadows_in_all_directions_fails_under_one_or_two_lights():
    rng = np.random.default_rng(0)
    field = Field.random(rng, 30)
    shadows = field.shadows([field.pair(index, sun(rng.uniform(0, 360), 40)) for index in range(30)])
    for lights in (1, 2):
        assert verdicts(examine(shadows, SIZE, lights))["shadow_direction"] == "FAIL"


def test_one_objects_opposite_shadows_fail_under_one_light_only():
    shadows = ROW.shadows([ROW.pair(1, sun(90, 40)), ROW.pair(1, sun(270, 40))])
    assert verdicts(examine(shadows, SIZE, 1))["shadow_direction"] == "FAIL"
    assert verdicts(examine(shadows, SIZE, 2))["shadow_direction"] == "PASS"


def test_a_stretched_shadow_is_flagged_whichever_way_it_points():
    for seed in SEEDS:
        rng, field, azimuth, _ = setting(seed)
        pairs, odd = field.pairs(sun(azimuth, 50)), rng.integers(len(field.posts))
        pairs[odd] = field.pair(odd, sun(azimuth, 50), stretch=2.6)
        (found,) = violations(examine(field.shadows(pairs), SIZE, 1))
        assert found["type"].startswith("shadow_length_"), seed
        assert found["bbox_xyxy"] == pairs[odd].object_box.to_json()


@pytest.mark.parametrize(
    ("stretch", "expected"),
    [(1.1, []), (1.6, ["shadow_length_inconsistent"]), (3.0, ["shadow_length_impossible"])],
)
def test_a_length_is_impossible_only_beyond_what_uneven_ground_explains(stretch, expected):
    pairs = ROW.pairs(sun(90, 45))
    pairs[2] = ROW.pair(2, sun(90, 45), stretch=stretch)
    found = violations(examine(ROW.shadows(pairs), SIZE, 1))
    assert [each["type"] for each in found] == expected
    assert all(each["observed"] == pytest.approx(stretch, rel=0.1) for each in found)


@pytest.mark.parametrize(("lit", "verdict"), [(True, "HOLD"), (False, "PASS")])
def test_a_shadow_is_missing_only_where_the_ground_is_seen_to_be_sunlit(lit, verdict):
    *pairs, bare = ROW.pairs(sun(90, 35))
    sunlit = np.ones((90, 120), bool)
    x0, y0, x1, y1 = (round(side / 10) for side in bare.shadow_box)
    sunlit[y0:y1, x0:x1] = lit
    thing = BareFoot(bare.object_box, bare.object_base, bare.object_top, 0.95)
    findings = examine(ROW.shadows(pairs, bare_feet=(thing,), sunlit=sunlit, shadowed=~sunlit), SIZE, 1)
    assert verdicts(findings)["shadow_presence"] == verdict
    assert [v["bbox_xyxy"] for v in violations(findings)] == [bare.object_box.to_json()] * lit


def test_without_any_shadow_none_is_missing():
    things = tuple(BareFoot(p.object_box, p.object_base, p.object_top, 0.95) for p in ROW.pairs(sun(90, 35)))
    findings = examine(ROW.shadows([], bare_feet=things, sunlit=np.ones((9, 12), bool)), SIZE, 1)
    assert set(verdicts(findings).values()) == {"NOT_APPLICABLE"}


@pytest.mark.parametrize(
    ("tip_height", "sunlit", "lights", "verdict"),
    [
        (1.2, 2, 1, "PASS"),
        (1.75, 2, 1, "PASS"),
        (3.2, 2, 1, "FAIL"),
        (3.2, 0, 1, "HOLD"),
        (3.2, 2, 2, "HOLD"),
    ],
)
def test_a_climbing_shadow_fails_only_where_no_footlight_can_cast_it(tip_height, sunlit, lights, verdict):
    field = Field(np.array([[0, 6, 1.8], [-2, 5, 1], [2, 5, 1]]), pitch=0.0, eye=1.5)
    tip = field.pixel(1, 8, tip_height)
    pair = replace(
        field.pair(0, sun(200, 40)),
        shadow_tip=tip,
        shadow_box=Box(tip.x - 20, tip.y, tip.x + 20, 640),
        on_ground=False,
    )
    others = field.pairs(sun(100, 40))[1 : 1 + sunlit]
    assert verdicts(examine(field.shadows([pair, *others]), SIZE, lights))["shadow_elevation"] == verdict


def test_a_long_shadow_that_runs_up_the_picture_is_not_upward():
    pairs = ROW.pairs(sun(180, 6))
    assert all(pair.shadow_tip.y < pair.object_top.y for pair in pairs)
    assert verdicts(examine(ROW.shadows(pairs), SIZE, 1))["shadow_elevation"] == "PASS"
