"""Common things by their kind: what a wider word covers, and what else a box could be showing."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from .labels import Label
from .vocabulary import COCO_CLASSES, NARROWER, PLACES, WIDER, words

_MEMBERS = {
    "animal": """bird, fish, insect, pet, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, lion,
        tiger, leopard, wolf, fox, deer, moose, rabbit, squirrel, mouse, rat, hamster, hedgehog, raccoon,
        otter, beaver, panda, red panda, koala, kangaroo, monkey, gorilla, sloth, pig, goat, donkey, camel,
        llama, rhinoceros, hippopotamus, bison, bat, frog, turtle, lizard, snake, crocodile, dinosaur,
        whale, dolphin, seal, octopus, jellyfish, crab, lobster, starfish, snail, spider""",
    "pet": "cat, dog, rabbit, hamster, parrot, goldfish",
    "fish": "goldfish, shark, koi, clownfish",
    "insect": "butterfly, bee, ant, beetle, ladybug, dragonfly, grasshopper",
    "creature": "animal, dragon, unicorn, monster, alien, ghost, goblin, mermaid, fairy",
    "character": "person, creature, robot",
    "figure": "person, robot, statue, ghost, doll",
    "food": """fruit, vegetable, dessert, sandwich, hot dog, pizza, taco, burrito, french fries, sushi,
        dumpling, noodles, rice, soup, salad, steak, sausage, bacon, egg, cheese, bread, toast, croissant,
        bagel, pretzel, pancake, waffle, popcorn, nut, shrimp""",
    "fruit": """apple, banana, orange, lemon, lime, pear, peach, plum, cherry, grape, strawberry, raspberry,
        blueberry, watermelon, melon, pineapple, mango, kiwi, coconut, avocado, pomegranate""",
    "vegetable": """broccoli, carrot, tomato, potato, onion, garlic, bell pepper, chili pepper, cucumber,
        eggplant, pumpkin, corn, cabbage, lettuce, mushroom, radish""",
    "dessert": "cake, donut, cupcake, cookie, pie, ice cream, macaron, chocolate, candy, lollipop",
    "drink": "coffee, tea, cocktail, beer, wine, juice",
    "plant": "potted plant, flower, tree, cactus, fern, bush, leaf",
    "flower": "rose, tulip, sunflower, daisy, lily, orchid, lotus",
    "tree": "palm tree, pine tree, christmas tree",
    "vehicle": """car, truck, bus, motorcycle, bicycle, train, airplane, boat, van, tractor, tank,
        helicopter, submarine, rocket, spaceship, carriage, scooter""",
    "building": """house, cabin, castle, church, temple, tower, skyscraper, lighthouse, windmill, barn""",
    "furniture": "chair, couch, bed, table, bench, stool, cabinet, shelf, nightstand",
    "table": "dining table, desk, coffee table",
    "clothing": """shirt, sweater, jacket, coat, dress, skirt, pants, suit, apron, scarf, tie, glove, sock,
        hat""",
    "hat": "baseball cap, top hat, cowboy hat, beanie",
    "shoe": "sneaker, boot, sandal",
    "jewelry": "ring, necklace, earring, bracelet, crown",
    "bag": "handbag, backpack, suitcase, plastic bag, paper bag",
    "instrument": "guitar, violin, piano, drum, trumpet, saxophone, flute, harp",
    "tool": "hammer, screwdriver, wrench, pliers, saw, drill, shovel, axe, scissors",
    "weapon": "sword, knife, gun, spear, bow, axe",
    "toy": "teddy bear, doll, toy car, kite",
    "ball": "sports ball, golf ball, crystal ball",
    "computer": "laptop",
}
_OTHERS = words("""
    plate, saucer, tray, jar, can, teapot, kettle, pitcher, pot, frying pan, chopstick, whisk, napkin, basket,
    box, bucket, barrel, treasure chest, cage, trash can, mailbox, lamp, lantern, candle, light bulb,
    street light, flashlight, mirror, painting, poster, sign, flag, map, globe, window, door, curtain, rug,
    pillow, blanket, towel, bathtub, fireplace, chimney, fence, ladder, stairs, bridge, fountain, tent, wheel,
    pen, pencil, paintbrush, notebook, newspaper, envelope, card, coin, key, padlock, nail, button, bead,
    bottle cap, rope, chain, broom, arrow, shield, helmet, mask, glasses, sunglasses, wristwatch, wallet,
    belt, camera, headphones, microphone, speaker, game controller, radio, telescope, fan, bell, trophy, gift,
    balloon, hot air balloon, die, chess piece, cube, sled, mannequin, snowman, skull, skeleton, hand,
    lipstick, perfume bottle, seashell, feather, rock, crystal, log, mountain, moon, sun, star, planet,
    cloud, rainbow, fire, wall, floor, grass, water, sky
""")


def _nouns(phrases: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(Label.from_text(phrase).noun for phrase in phrases))


MEMBERS = {wider: _nouns(words(members)) for wider, members in _MEMBERS.items()}
THINGS = _nouns(chain(COCO_CLASSES, ["computer mouse"], NARROWER, *MEMBERS.values(), MEMBERS, _OTHERS))

PEOPLE = ("man", "woman", "boy", "girl", "baby")
_MAN, _WOMAN, _CHILD = (1, 0, 0.75, 0, 0), (0, 1, 0, 0.9, 0), (0, 0, 1, 1, 0.8)
PERSON_KINDS = {
    **dict.fromkeys(("man", "gentleman", "guy", "businessman"), _MAN),
    **dict.fromkeys(("woman", "lady"), _WOMAN),
    **dict.fromkeys(("child", "kid"), _CHILD),
    "boy": (0.8, 0, 1, 0, 0.7),
    "girl": (0, 0.95, 0, 1, 0.7),
    "baby": (0, 0, 0.3, 0.3, 1),
    "toddler": (0, 0, 0.7, 0.7, 1),
}
"""How well each of `PEOPLE` fits a word. Prompts say girl and boy of adults too."""


def sought(noun: str) -> str:
    """A man is found as a person, and then told from a woman by his crop."""
    return "person" if noun in PERSON_KINDS else noun


def is_place(noun: str) -> bool:
    """Whether `noun` names a scene or a stretch of ground, water or sky, which has no edges to box."""
    return noun in PLACES or noun.rpartition(" ")[2] in PLACES


@lru_cache(maxsize=4096)
def covered(noun: str) -> frozenset[str]:
    """`noun`, and every noun that names a kind of it."""
    kinds = {*MEMBERS.get(noun, ()), *WIDER.get(noun, ()), *(k for k, of in NARROWER.items() if of == noun)}
    return frozenset({noun}).union(*(covered(kind) for kind in kinds - {noun}))


@lru_cache(maxsize=4096)
def rivals(noun: str) -> frozenset[str]:
    """The `THINGS` that a `noun` is not: none of its kinds, nothing wider, and none of its own words."""
    named = {noun, *(thing for thing in THINGS if f" {thing} " in f" {noun} ")}
    wider = {thing for thing in THINGS if covered(thing) & named or thing.endswith(f" {noun}")}
    return frozenset(THINGS).difference(wider, *map(covered, named))
