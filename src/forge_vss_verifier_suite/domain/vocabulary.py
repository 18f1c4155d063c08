"""Everyday words for COCO's 80 classes, and for places."""


def words(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in text.split(","))


COCO_CLASSES = words("""
    person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant,
    stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe,
    backpack, umbrella, handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat,
    baseball glove, skateboard, surfboard, tennis racket, bottle, wine glass, cup, fork, knife, spoon, bowl,
    banana, apple, sandwich, orange, broccoli, carrot, hot dog, pizza, donut, cake, chair, couch,
    potted plant, bed, dining table, toilet, tv, laptop, mouse, remote, keyboard, cell phone, microwave,
    oven, toaster, sink, refrigerator, book, clock, vase, scissors, teddy bear, hair drier, toothbrush
""")

# "mouse" alone is as often the animal, so the device has a name of its own.
_SYNONYMS = {
    "person": "human, human being, persons, someone, somebody, individual",
    "bicycle": "bike, pushbike",
    "car": "automobile, motorcar",
    "motorcycle": "motorbike, motor bike",
    "airplane": "aeroplane, plane, aircraft",
    "bus": "busses",
    "truck": "lorry",
    "traffic light": "traffic signal, stoplight, stop light",
    "fire hydrant": "hydrant",
    "cat": "kitty, feline",
    "dog": "doggy, canine",
    "cow": "cattle, cows",
    "backpack": "rucksack, knapsack",
    "handbag": "purse",
    "tie": "necktie",
    "suitcase": "luggage",
    "frisbee": "flying disc",
    "skis": "pair of skis, pairs of skis",
    "baseball glove": "baseball mitt",
    "tennis racket": "tennis racquet, racket, racquet",
    "wine glass": "wineglass, glass of wine, glasses of wine",
    "hot dog": "hotdog",
    "donut": "doughnut",
    "couch": "sofa, settee",
    "potted plant": "houseplant, house plant, pot plant",
    "dining table": "dinner table, kitchen table",
    "tv": "television, tv set, television set",
    "laptop": "laptop computer, notebook computer",
    "computer mouse": "computer mouses",
    "remote": "tv remote, remote control",
    "keyboard": "computer keyboard",
    "cell phone": "cellphone, mobile phone, smartphone, phone",
    "microwave": "microwave oven",
    "refrigerator": "fridge",
    "scissors": "pair of scissors, pairs of scissors",
    "teddy bear": "teddy",
    "hair drier": "hair dryer, hairdryer, blow dryer",
}

_KINDS = {
    "person": """man, woman, child, kid, boy, girl, baby, toddler, teenager, adult, lady, gentleman, guy,
        pedestrian, player, skier, surfer, skater, cyclist, rider, worker, chef, doctor, soldier, dancer,
        singer, musician, astronaut, student, tourist, runner, hiker, businessman, knight""",
    "car": "taxi, sedan, suv, hatchback, sports car, race car, convertible, jeep",
    "motorcycle": "moped, motor scooter",
    "airplane": "jet, airliner, biplane",
    "bus": "school bus, double decker bus",
    "train": "locomotive, tram",
    "truck": "pickup, pickup truck, fire truck, fire engine",
    "boat": "ship, sailboat, yacht, canoe, kayak, ferry, rowboat",
    "bench": "park bench",
    "bird": """duck, goose, swan, pigeon, dove, seagull, gull, crow, raven, sparrow, parrot, owl,
        eagle, hawk, chicken, hen, rooster, penguin, flamingo, robin, peacock, hummingbird""",
    "cat": "kitten",
    "dog": "puppy, labrador, retriever, golden retriever, poodle, terrier, corgi, husky, pug, beagle",
    "horse": "pony, foal, stallion, mare",
    "sheep": "lamb, ram, ewe",
    "cow": "bull, calf, ox",
    "bear": "polar bear, grizzly, grizzly bear",
    "umbrella": "parasol",
    "sports ball": "soccer ball, football, basketball, tennis ball, baseball, volleyball",
    "bottle": "wine bottle, water bottle, beer bottle",
    "cup": "mug, teacup, tea cup, coffee cup, coffee mug, cup of coffee, cup of tea",
    "sandwich": "burger, hamburger, cheeseburger",
    "cake": "birthday cake",
    "chair": "armchair, office chair",
    "tv": "monitor, computer monitor",
    "oven": "stove",
    "clock": "alarm clock, wall clock",
}

NARROWER = {kind: noun for noun, kinds in _KINDS.items() for kind in words(kinds)}
"""A noun to the wider class that a COCO detector sees in it."""

WIDER = {
    "ball": ("sports ball",),
    "table": ("dining table",),
    "plant": ("potted plant",),
    "glass": ("wine glass",),
    "bag": ("handbag", "backpack", "suitcase"),
    "computer": ("laptop",),
    "suit": ("spacesuit",),
    "mouse": ("mouse",),
    "vehicle": ("car", "truck", "bus", "motorcycle"),
    "animal": ("bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe"),
    "fruit": ("apple", "banana", "orange"),
}
"""A noun to narrower ones that cover part of it."""

_ALIKE = (
    "car, truck",
    "bus, truck",
    "cup, wine glass",
    "cup, bowl",
    "bottle, vase",
    "chair, couch",
    "chair, bench",
    "bed, couch",
    "backpack, handbag, suitcase",
    "sandwich, hot dog",
    "cake, donut",
    "tv, laptop",
    "remote, cell phone",
    "fork, knife, spoon",
    "skis, snowboard",
    "microwave, oven",
    "bear, teddy bear",
)
NEIGHBOURS = {
    name: tuple(o for group in map(words, _ALIKE) if name in group for o in group if o != name)
    for name in COCO_CLASSES
}
"""A class to those that detectors and people confuse with it."""

EASILY_MISSED = words("""
    bicycle, car, truck, boat, traffic light, bench, backpack, handbag, tie, skis, bottle, wine glass, cup,
    fork, knife, spoon, bowl, banana, apple, sandwich, orange, broccoli, carrot, chair, couch, potted plant,
    dining table, remote, cell phone, oven, toaster, sink, book, vase, scissors, hair drier, toothbrush
""")
"""Classes that are often small, hidden or part of the background."""

NAMES = {noun: noun for noun in (*COCO_CLASSES, *_SYNONYMS, *NARROWER, *WIDER)} | {
    word: noun for noun, others in _SYNONYMS.items() for word in words(others)
}
"""Each known word to the noun that stands for it."""
NAMES["glasses"] = "glasses"  # As often spectacles.

AWKWARD_PLURALS = {
    **{word: word for word in words("lens, canvas, gas, atlas, police, slice, pants, jeans, shorts")},
    **{word: word for word in words("ramen, specimen, abdomen, omen")},
    **{
        f"{word}s": word
        for word in words("glove, olive, cave, wave, dove, stove, hive, beehive, sleeve, grave")
    },
    **{
        f"{word}s": word
        for word in words("pie, cookie, brownie, zombie, hoodie, beanie, smoothie, magpie, tie")
    },
    **{f"{word[:-1]}ves": word for word in words("leaf, loaf, hoof, thief")},
    **{
        "geese": "goose",
        "teeth": "tooth",
        "feet": "foot",
        "cacti": "cactus",
        "lenses": "lens",
        "axes": "axe",
        "dice": "die",
        "buss": "bus",
        "busses": "bus",
    },
}
"""Words that the inflector gets wrong, to their singulars."""

COLOURFUL_NAMES = words("""
    red panda, red fox, red carpet, red onion, blue jay, blue whale, blue cheese, black bear, black hole,
    black pepper, black widow, white house, white shark, white wine, red wine, green bean, green onion,
    green tea, orange juice, orange tree, orange slice, orange peel, grey wolf, gray wolf, yellow jacket
""")
"""Names that start with a colour and assert none."""

PLACES = words("""
    room, kitchen, bedroom, bathroom, living room, office, restaurant, cafe, tavern, store, shop, market,
    studio, library, classroom, laboratory, workshop, factory, hallway, interior, stadium, airport, station,
    garden, park, forest, jungle, swamp, field, meadow, prairie, farm, countryside, landscape, valley,
    canyon, cave, desert, city, cityscape, skyline, town, village, street, alley, road, highway, path,
    harbor, beach, coast, shore, water, sea, ocean, lake, river, pond, underwater, sky, sunset, sunrise,
    night, aurora, fog, rain, air, space, snow, sand, grass, lawn, ground, floor, amusement park, arcade,
    arena, attic, bakery, ballroom, basement, battlefield, bay, bookstore, campus, cavern, cemetery,
    clearing, cliff, cockpit, corridor, courtyard, creek, crosswalk, diner, dock, dreamscape, dungeon,
    fjord, galaxy, gallery, glacier, graveyard, greenhouse, grove, gym, hall, hill, hillside, intersection,
    lab, lagoon, lakeside, lobby, mall, marketplace, metropolis, milky way, museum, nebula, neighborhood,
    nightclub, northern light, aurora borealis, oasis, orchard, pasture, patio, playground, plaza, pub,
    rainforest, reef, rooftop, ruin, savanna, scenery, seascape, showroom, sidewalk, slope, stage, stream,
    supermarket, trail, tundra, tunnel, universe, vineyard, warehouse, wasteland, wilderness, woodland
""")
"""Scenes, and stretches of ground, water or sky."""
