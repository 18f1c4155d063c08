"""The small words of English, and the set phrases that count as one."""

from ..domain.assertions import RELATION_PHRASES
from .nouns import words

ARTICLES = words("a an another")
DEFINITE = words("the this these those his her its their my your our each every both all")
PRONOUNS = words("""
    i me you he she it we they him them us itself himself herself themselves one ones other others
""")
AUXILIARIES = words("""
    is are was were be been being am has have had having do does did can could should would will must may
    might isn't aren't doesn't don't cannot can't shouldn't there's it's that's who which that
""")
NEGATIONS = words("no not never without nor neither isn't aren't doesn't don't cannot can't shouldn't sans")

RELATIONS: dict[str, str] = {
    **RELATION_PHRASES,
    **dict.fromkeys(words("atop upon on_the_top_of"), "on"),
    **dict.fromkeys(words("on_the_bottom_of on_bottom_of"), "below"),
    **dict.fromkeys(words("on_side_of on_the_side_of at_the_side_of by_the_side_of"), "beside"),
    **dict.fromkeys(words("in_back_of hidden_by"), "behind"),
    **dict.fromkeys(words("within"), "inside"),
    **dict.fromkeys(words("over"), "above"),
    **dict.fromkeys(words("alongside adjacent_to"), "beside"),
    **dict.fromkeys(words("near nearby close_to by around"), "near"),
    **dict.fromkeys(words("infront_of"), "in_front_of"),
    **dict.fromkeys(words("illuminating illuminates shining_on lighting_up"), "illuminates"),
    **dict.fromkeys(words("reflecting reflects"), "reflects"),
    **dict.fromkeys(words("occluding occludes obscuring"), "occludes"),
    **{
        f"{verb} {shadow} {towards}": "casts_shadow_towards"
        for verb in ("casting", "casts")
        for shadow in ("a shadow", "its shadow", "shadows", "a long shadow")
        for towards in ("towards", "toward")
    },
    **{f"{side} to": f"{side}_of" for side in ("left", "right")},
    **{
        f"{lead}{side}{tail} of": f"{side}_of"
        for side in ("left", "right")
        for lead in ("", "to the ", "on the ", "at the ", "to ", "on ")
        for tail in ("", " side", " hand side")
    },
}
SIDES = {
    f"{lead} the {side}{tail}": side
    for side in ("left", "right")
    for lead in ("on", "to", "at")
    for tail in ("", " side")
}
COMPARISONS = words("""
    like as than for resembling resembles made_of made_from made_out_of built_from built_of composed_of
    carved_from inspired_by reminiscent_of shaped_like in_the_shape_of in_the_form_of the_size_of turning_into
    transforming_into based_on similar_to shot_on shot_with taken_on taken_with captured_on captured_with
    photographed_with drawn_with painted_with made_with rendered_in trending_on featured_on except
    in_the_role_of made_entirely_of looks_like evoking evokes suggesting indicating hinting_at symbolizing
    mimicking akin_to
""")
"""What follows one of these is not in the picture."""

CREDITS = words("in_the_style_of in_style_of style_of style_by named a_la")
"""A name follows one of these."""

LETTERING = words("says saying reads reading titled")
"""After a sign or the like, what follows one of these is its text."""

ABSENCES = words("""
    free_of devoid_of empty_of absence_of lacking avoid exclude excluding remove instead_of rather_than lacks
    lack omit
""")
HEDGES = words("maybe perhaps possibly probably optionally might may if")
IDIOMS = words("""
    bird's_eye bird's-eye birds_eye birds-eye bird_eye worm's_eye fish_eye looking_at_the_camera
    looking_at_camera facing_the_camera facing_camera at_the_camera into_the_camera to_the_camera
    towards_the_camera toward_the_camera from_the_camera rule_of_thirds depth_of_field point_of_view
    cowboy_shot golden_hour blue_hour god_rays red_bull teal_and_orange orange_and_teal side_by_side
    one_another each_other one_of van_gogh studio_ghibli raining_cats_and_dogs crow's_feet pony_tail
    pony_diffusion from_left_to_right from_right_to_left at_the_same_time in_one_hand with_one_hand solo_focus
    on_one_side day_of_the_dead at_work portrait_ratio portrait_orientation portrait_format portrait_mode
    portrait_aspect studio_lighting studio_light studio_lights negative_space white_space copy_space
    empty_space blank_space
""")
TITLES = words("""
    game_of_thrones lord_of_the_rings star_wars star_trek elden_ring dark_souls black_mirror breaking_bad
    one_punch_man attack_on_titan demon_slayer league_of_legends world_of_warcraft dungeons_and_dragons
    magic_the_gathering animal_crossing toy_story mad_max ghost_in_the_shell stranger_things silent_hill
    resident_evil god_of_war breath_of_the_wild grand_theft_auto hollow_knight jurassic_park the_last_of_us
    love_death_and_robots beauty_dish butterfly_lighting light_leaks bokeh_balls ring_light key_light
    dragon_ball blade_runner
""")
"""Works and techniques that prompts name for their look."""

JOINERS = {
    "as well as": "and",
    "along with": "and",
    "together with": "and",
    "&": "and",
    "+": "and",
    "plus": "and",
    "such as": "including",
    "full of": "containing",
}

PREPOSITIONS = words("""
    of with at to from into onto through across along against among amongst amid between toward towards about
    after before during off out up down outside past beyond via per while when where whose but and or so very
    too also just there here together away please then featuring including containing somewhere what how
    either else such really quite would_like i'd_like i'd looking_for_a_picture don't_forget do_not_forget
    amidst throughout
""")
PLACING = words("""
    at to from into onto through across along against among amongst amid between outside past beyond amidst
    throughout
""")
FUNCTION_WORDS = frozenset().union(
    PRONOUNS,
    AUXILIARIES,
    NEGATIONS,
    RELATIONS,
    SIDES,
    COMPARISONS,
    CREDITS,
    ABSENCES,
    HEDGES,
    IDIOMS,
    TITLES,
    PREPOSITIONS,
)

AT_REST = words("""
    is are be sit sits sitting sat seated stand stands standing stood lie lies lying lay lays laying rest
    rests resting sleep sleeps sleeping asleep napping naps perch perches perched perching placed put set
    parked stacked curled up down balanced balancing arranged lounging relaxing positioned located lined
    nestled that which who there it they he she both all together directly right just and while sprawled piled
    ,
""")
"""Words that may come between a thing and its place without changing what the preposition means."""

TRANSITIVE = words("""
    holding wearing riding eating carrying drinking playing reading using driving chasing hugging
""")

FOREIGN = words("""
    un une le les des du avec sur dans et el la los las una unos dos tres con sobre en del y ein eine einem
    einer zwei drei der das dem und auf mit il gli su sul um uma com em een het op met
""")
"""Small words of other languages, which share too many nouns with English to be read as it."""
