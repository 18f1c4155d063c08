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
        whale, dolphin, seal, cheetah, lynx, hyena, badger, skunk, chipmunk, capybara, alpaca, lemur,
        antelope, chameleon, walrus, seahorse, squid, caterpillar, scorpion, octopus, jellyfish, crab,
        lobster, starfish, snail, spider""",
    "pet": "cat, dog, rabbit, hamster, parrot, goldfish",
    "fish": "goldfish, shark, koi, clownfish",
    "insect": "butterfly, bee, ant, beetle, ladybug, dragonfly, grasshopper",
    "creature": """animal, dragon, unicorn, monster, alien, ghost, goblin, mermaid, fairy, ogre, zombie,
        demon, angel, phoenix, gnome""",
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
    plate, saucer, tray, jar, can, teapot, kettle, pitcher, pot, frying pan, chopstick, whisk, napkin,
    basket, box, bucket, barrel, treasure chest, cage, trash can, mailbox, lamp, lantern, candle,
    light bulb, street light, flashlight, mirror, painting, poster, sign, flag, map, globe, window, door,
    curtain, rug, pillow, blanket, towel, bathtub, fireplace, chimney, fence, ladder, stairs, bridge,
    fountain, tent, wheel, pen, pencil, paintbrush, notebook, newspaper, envelope, card, coin, key, padlock,
    nail, button, bead, bottle cap, rope, chain, broom, arrow, shield, helmet, mask, glasses, sunglasses,
    wristwatch, wallet, belt, camera, headphones, microphone, speaker, game controller, radio, telescope,
    fan, bell, trophy, gift, balloon, hot air balloon, die, chess piece, cube, sled, mannequin, snowman,
    skull, skeleton, hand, lipstick, perfume bottle, seashell, feather, rock, crystal, log, mountain, moon,
    sun, star, planet, cloud, rainbow, fire, wall, floor, grass, water, sky, spacesuit, armor, cape, robe,
    kimono, hoodie, goggles, life jacket, saddle, table tennis paddle, fishing rod, fishing net, golf club,
    hockey stick, dumbbell, dartboard, carton, cutting board, ladle, spatula, blender, coffee machine,
    washing machine, vacuum cleaner, sewing machine, typewriter, printer, tablet, calculator, battery,
    stapler, eraser, ruler, crayon, paper clip, sticker, stamp, scroll, hourglass, compass, anchor, cannon,
    magnifying glass, binoculars, syringe, pill, soap, comb, sponge, toilet paper, flower pot, watering can,
    wheelbarrow, birdhouse, nest, swing, shopping cart, stroller, wheelchair, traffic cone, tire, gear,
    chandelier, throne, pillar, arch, gate, balcony, roof, pyramid, waterfall, volcano, iceberg, island,
    lightning, smoke, bubble, snowflake, water drop, pine cone, acorn, branch, bamboo, pearl, diamond,
    heart, sphere, logo, text, face, eye, wing, flying saucer, drone, satellite, ferris wheel, scarecrow
""")
_COSTUMED = words("""
    knight, astronaut, chef, soldier, clown, witch, wizard, pirate, princess, king, samurai, ninja, dwarf,
    elf, firefighter, cowboy, bride, superhero, viking, monk, nun, santa
""")
"""People who are known by their dress, so that models can look for them by name."""
_ROLES = words("""
    acrobat, actor, adventurer, alchemist, archer, architect, artist, assassin, athlete, baker, barbarian,
    bard, barista, bartender, biker, blacksmith, builder, butcher, captain, carpenter, cashier, cleric,
    climber, coach, cook, cop, cosplayer, coworker, customer, detective, director, diver, dj, driver, druid,
    emperor, engineer, explorer, farmer, friend, gamer, gardener, gladiator, guard, guitarist, gymnast,
    hacker, healer, hero, hunter, influencer, judge, mage, magician, mechanic, mercenary, merchant, miner,
    necromancer, nurse, officer, painter, paladin, parent, passenger, peasant, performer, photographer,
    pianist, pilot, priest, professor, programmer, ranger, rapper, rogue, sailor, scientist, shaman,
    shopper, skateboarder, snowboarder, sorcerer, spy, surgeon, swimmer, teacher, teen, thief, traveler,
    twin, vendor, villain, violinist, waiter, warrior, writer
""")
_MEN = words("""
    father, dad, grandfather, grandpa, husband, groom, prince, fisherman, policeman, fireman, brother, son,
    lord, gentleman, guy, businessman
""")
_WOMEN = words("""
    mother, mom, grandmother, grandma, wife, queen, cowgirl, businesswoman, waitress, actress, ballerina,
    sister, daughter, goddess, sorceress, maid, geisha, schoolgirl, catgirl, heroine, lady
""")
_WORN = words("""
    clothing, shoe, jewelry, helmet, mask, glasses, sunglasses, goggle, belt, spacesuit, armor, cape, cloak,
    robe, gown, kimono, hoodie, uniform, vest, jeans, jean, shorts, cap, headphone, hair, beard
""")
_VESSELS = words(
    "plate, saucer, tray, dish, bowl, pan, pot, jar, glass, cup, mug, basket, box, carton, board"
)
BACKDROPS = words("""
    sky, air, ground, floor, grass, water, room, interior, road, path, landscape, scenery, table, desk,
    counter, countertop, tabletop, wall
""")
"""What a picture often shows without being about it, and in a close-up only as a surface."""
_PARTS = words("face, eye, wing, text, logo, sticker, sphere")
"""These can be said of almost any box, so they are nothing's rivals."""


def _nouns(phrases: Iterable[str]) -> tuple[str, ...]:
    # The inflector is slow, and these lists are in the singular but for a few words such as "stairs".
    nouns = (Label.from_text(phrase).noun if phrase.endswith("s") else phrase for phrase in phrases)
    return tuple(dict.fromkeys(nouns))


MEMBERS = {wider: _nouns(words(members)) for wider, members in _MEMBERS.items()}

PEOPLE = ("man", "woman", "boy", "girl", "baby")
_MALE, _FEMALE, _CHILD = (1, 0, 1, 0, 0.3), (0, 1, 0, 1, 0.3), (0, 0, 1, 1, 0.8)
PERSON_KINDS = {
    **dict.fromkeys(_MEN, _MALE),
    **dict.fromkeys(_WOMEN, _FEMALE),
    **dict.fromkeys(("child", "kid"), _CHILD),
    "man": (1, 0, 0.8, 0, 0),
    "woman": (0, 1, 0, 0.95, 0),
    "boy": (0.85, 0, 1, 0, 0.8),
    "girl": (0, 1, 0, 1, 0.8),
    "baby": (0, 0, 0.4, 0.4, 1),
    "toddler": (0, 0, 0.8, 0.8, 1),
}
"""How well each of `PEOPLE` fits a word. Prompts say girl and boy of adults too."""
_ANYONE = {*_ROLES, *(kind for kind, of in NARROWER.items() if of == "person")} - {*_COSTUMED, *PERSON_KINDS}
ROLES = frozenset({*_ANYONE, *_MEN, *_WOMEN})
"""Words that say more of a person than a picture shows."""

_NAMED = chain(COCO_CLASSES, ["computer mouse"], NARROWER, *MEMBERS.values(), MEMBERS, _OTHERS, _COSTUMED)
THINGS = tuple(noun for noun in _nouns(_NAMED) if noun not in ROLES)


def sought(noun: str) -> str:
    """A man is found as a person, and then told from a woman by his crop."""
    return "person" if noun in PERSON_KINDS or noun in ROLES else noun


def is_place(noun: str) -> bool:
    """Whether `noun` names a scene or a stretch of ground, water or sky, which has no edges to box."""
    return noun in PLACES or head(noun) in PLACES


def head(noun: str) -> str:
    """The word that says what a thing is: glass in "tall glass of water"."""
    return noun.partition(" of ")[0].rpartition(" ")[2]


def is_worn(noun: str) -> bool:
    return any(head(noun) in covered(kind) for kind in _WORN)


def is_person(noun: str) -> bool:
    return sought(head(noun)) == "person" or head(noun) in _COSTUMED


@lru_cache(maxsize=4096)
def covered(noun: str) -> frozenset[str]:
    """`noun`, and every noun that names a kind of it."""
    kinds = {*MEMBERS.get(noun, ()), *WIDER.get(noun, ()), *(k for k, of in NARROWER.items() if of == noun)}
    kinds = kinds.union(_COSTUMED if noun == "person" else ()) - ROLES - {noun}
    return frozenset({noun}).union(*map(covered, kinds))


@lru_cache(maxsize=4096)
def rivals(noun: str) -> frozenset[str]:
    """The `THINGS` that a `noun` is not: none of its kinds, nothing wider, and none of its own words."""
    named = {noun, *(thing for thing in THINGS if f" {thing} " in f" {noun} ")}
    wider = {thing for thing in THINGS if covered(thing) & named or thing.endswith(f" {noun}")}
    if is_person(noun):  # A knight is a man or a woman too.
        wider |= {"person", "character", "figure", *PERSON_KINDS}
    # A box round a hat shows its wearer too, and one round a plate shows the meal.
    if is_worn(noun):
        wider |= covered("person") | covered("creature") - covered("animal") | {"character", "figure"}
    if head(noun) in _VESSELS:
        wider |= covered("food") | covered("drink")
    return frozenset(THINGS).difference(_PARTS, wider, *map(covered, named))
