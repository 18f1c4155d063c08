"""Classes of nouns that the parser's rules treat alike."""


def words(text: str) -> frozenset[str]:
    """Words apart by white space, with `_` for the space inside a compound."""
    return frozenset(word.replace("_", " ") for word in text.split())


PLURALS = words("people cattle geese twins triplets")
UNCHANGED_IN_PLURAL = words("""
    sheep fish deer moose bison salmon koi shrimp aircraft samurai goldfish broccoli baozi sushi bao gyoza
    mochi jellyfish starfish elk reindeer spacecraft squid trout cattle dice fruit luggage furniture
""")
SOLD_IN_PAIRS = words("""
    scissors skis glasses sunglasses goggles headphones jeans pants trousers shorts binoculars pliers tongs
    tweezers earbuds spectacles eyeglasses
""")
SURFACES = words("""
    table desk shelf counter countertop tray plate coaster mirror pedestal board blanket rug carpet mat
""")
CROWDS = words("crowd crowds crowded audience spectators passersby onlookers army parade")

LETTERED = words("sign text label banner caption poster board note card plaque")
GATHERINGS = words("couple crowd family audience group team band party crew")
SIBLINGS = {"twin": 2, "twins": 2, "triplet": 3, "triplets": 3}
UNCOUNTED = words("""
    chicken fish lamb duck turkey salmon tuna crab lobster shrimp football baseball basketball volleyball
    camera glass
""")
"""With no article these are a dish, a game or a setting of the shot."""

ALSO_OF_THE_BODY = words("chest lock")
OF_PEOPLE = words("""
    lone solitary hooded cloaked robed shadowy silhouetted ghostly mysterious human female male fashion young
    old elderly beautiful handsome tall wearing wears dressed posing poses standing stands walking walks
    sitting sits fitness
""")
"""Beside one of these, a "figure" or a "model" is a person."""

COOKED = words("roast roasted fried grilled baked cooked smoked steamed barbecued braised")
OF_MANY_SPECIES = words("calf bull ram")
"""An elephant's calf is not the cow that a detector would look for."""

FRAMED = words("picture painting poster photograph")
"""A medium that may also hang in the scene: "a painting above a sofa"."""

WOMEN = words("woman girl lady")
MEN = words("man boy guy gentleman")
ADULTS = words("man woman lady gentleman guy mother father mom dad parent adult grandmother grandfather")
CHILDREN = words("child kid boy girl baby toddler son daughter")
PLAIN_PEOPLE = words("person man woman boy girl child kid baby lady gentleman guy")
"""Words that only a human answers to. A cat may be an astronaut or a chef."""

KEEPERS = words("""
    owner keeper trainer walker herder rider tamer breeder lover hunter slayer farmer handler whisperer
    groomer watcher sitter catcher wrangler rancher fighter doctor
""")
"""A "dog walker" is a person, and a "dog chef" a dog."""

LIKENESSES = words("""
    statue sculpture figurine figure toy plush plushie doll model replica logo tattoo mural carving bust robot
    balloon emblem mascot puppet
""")
"""A "statue of a cat" shows a cat to people, and perhaps not to a detector."""

MODIFIERS_OF_LIKENESS = words("""
    toy stuffed plush origami lego paper rubber robot robotic mechanical inflatable
""")

SPANS = words("old tall long high wide deep ago later away")
"""Before one of these a plural is a measure: "3 years old"."""

BELONGINGS = words("""
    food bowl bed toy collar leash treat house carrier tree litter cage feeder nest costume mask print hat
    hoodie saddle
""")
"""After an animal's name these are meant for it, or look like it: the animal need not be there."""

PIECES = words("slice piece half wedge loaf scoop strip drop roll clove bouquet strand pile stack bunch")
COUNTED_IN_PIECES = words("fruit luggage furniture sushi candy")
DRAWN = words("stripe line slice half string object item symbol shape spot portrait photo")
"""Seldom things, unless they are counted."""

CHESSMEN = words("king queen bishop knight rook horse")
PORTIONS = words("""
    slice piece bite half chunk wedge bit loaf head scoop serving pint strip drop roll clove strand
""")
GROUPS = words("""
    group herd flock pack bunch pile stack row line crowd swarm school litter collection set bouquet fleet
    family team army cluster array assortment variety heap handful lot number bundle pride gang circle ring
    ton load dozen hundred thousand million couple parade troop series selection arrangement display mix grid
    pod colony
""")
UNITS = words("""
    year yr yo month week day hour minute second o'clock am pm century mm cm km inch in foot feet ft meter
    metre mile kg lb pound oz ounce liter litre ml gallon k d bit px pixel mp megapixel dpi fps degree percent
    point star story storey floor tier layer level bedroom lane door wheel seat seater string speed panel
    piece step color colour tone quarter third half dollar euro cent time
""")
COUNTED_UNITS = words("star door wheel string piece")
"""Units in "a two door car", and things in "two doors"."""

NUMBERED = words("""
    number no formula route engine version model chapter level size age aged iso type class mark series apollo
    boeing porsche iphone playstation windows cinema portra room page top circa year grade season episode
    volume vol part phase stage step act gen generation figure fig day rule aesthetic ps xbox gta fallout war
    dalle dall-e sd midjourney flux imagen gpt ue unreal pixel witcher diablo dota halo
""")
"""A numeral after one of these is a name."""

MANY_VIEWS = words("""
    collage storyboard seamless tileable repeating turnaround character_sheet sprite_sheet reference_sheet
    model_sheet sticker_sheet multiple_views different_views different_angles multiple_angles different_poses
    multiple_poses various_poses comic_strip panels mirror their_reflections its_reflection
""")
"""A picture with one of these shows the same thing more than once."""

ATTIRE = words("clothes clothing outfit costume attire armor armour uniform makeup jewelry")

WORN_IN_PAIRS = words("""
    shoe boot sneaker sandal slipper sock glove mitten earring skate chopstick heel lip eye hand wing ear leg
    arm horn flip-flop loafer cufflink
""")

VIEWS = words("sticker icon logo emoji emblem")
"""Small pictures, which can be counted on a sheet."""

FORMATS = words("banner sprite card stamp sticker pin badge patch diorama tapestry label")
"""Things that are often the whole picture, and then have no box: "a banner of a valley"."""

CHARTS = words("infographic chart diagram schematic blueprint poster flyer")
RENDITIONS = words("design concept character model scene face head silhouette interior")
"""Like a medium, these leave the subject to the word before: "a dragon design", "a kitchen interior"."""

MOTIFS = words("print pattern motif tattoo theme")
"""A "leopard print" shows no leopard."""

VISTAS = words("""
    landscape seascape cityscape forest beach city village garden desert jungle kitchen bedroom living_room
    room tavern library office
""")
TOOLS_OF_ART = words("""
    phone iphone camera drone pen brush paintbrush knife book magazine card cover newspaper key glass stock
    computer rock sticker tv block clip fan toy food artist photographer
""")
"""Before a medium these say how a picture is made or used: "a drone shot", "book illustration"."""

AMBIENT = words("""
    sky sun sunset sunrise cloud star space nature scenery landscape interior ground floor wall ceiling studio
    rain water dreamscape universe tabletop counter countertop world
""")
"""Too general to be a prompt's subject while it has another."""

MATERIALS = words("""
    ceramic porcelain china glass crystal metal steel iron brass copper bronze chrome gold silver plastic
    rubber wood oak marble stone brick concrete granite clay paper cardboard leather suede velvet silk satin
    wool cotton denim linen lace canvas wicker knit neon matte plush felt dust foam enamel aluminum resin
""")
PURPOSES = words("""
    coffee sports sport pickup race racing toy office kitchen dining desk table garden park school city
    delivery police rain beach water perfume soda tennis soccer golf baseball basketball bowling tabby baby
    vintage antique luxury muscle mountain road electric acoustic leisure passenger cargo fishing traffic
    street alarm wall travel computer gaming throw winter summer evening running cartoon origami lego robot
    persian siamese square round
""")
"""Modifiers that leave a colour to the noun after them: a "red pickup truck" is red."""

FINISHES = words("""
    painted polished glazed rounded knitted stuffed parked pointed curved aged weathered tufted
""")
USUAL_PARTS = {"leg": (2, 4), "paw": (4,), "finger": (5,)} | dict.fromkeys(
    words("eye ear hand arm foot wing"), (2,)
)
"""Numbers that only describe a body."""

SURE_SIGNS_OF_A_PERSON = words("hair haired portrait selfie headshot she he")
SIGNS_OF_A_PERSON = words("""
    her his him wearing skin lips smile smiling beard handsome freckles solo eyes face
""")
ALSO_SURNAMES = words("baker bird crow hawk lamb")
GIVEN_NAMES = words("""
    aaron abraham adam alan albert alex alexander alice amy andrew angela angelina anna anne anthony ariana
    arnold audrey barack ben benedict benjamin bernie beyonce billie bob boris brad brian bruce charles
    charlie chris christopher clint cristiano daniel danny david donald dwayne edward elizabeth elon elvis
    emilia emily emma eric frida gal gandhi george gordon greg harry hatsune henry hermione hillary hugh isaac
    jackie james jane jason jeff jennifer jessica jim joe john johnny joseph julia julianne justin kanye kate
    keanu kevin kim lara lebron leonardo lionel luke margot maria marie marilyn mary matt megan michael
    michelle mona monica morgan natalie nicolas nicole nikola oprah patrick paul peter richard robert ronald
    ryan samuel sarah scarlett selena sherlock sophia stephen steve taylor thomas tom tony vincent vladimir
    walter william winston anya ashley barbara betty bradley britney cameron carl cate charlize chloe
    christian claire cleopatra diana dua ed elle ellen elton freddie fred gigi hannah harrison helen ian idris
    jake jenna jeremy jesus jimi jimmy jon jordan karen karl keira kendall kobe kristen kurt kylie laura
    lauren liam lindsay lisa lucy mads marcus martin meryl mick mike mila miley millie nancy naomi napoleon
    neil olivia pedro rachel rick rihanna rowan sadie sam samantha sandra saul sean shakira sigourney simon
    snoop sofia steven sylvester tim timothee tina tyler uma victoria willem zendaya
""")
