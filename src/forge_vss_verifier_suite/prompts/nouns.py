"""Nouns as prompts use them, where a dictionary's first sense is another or it has no entry."""


def words(text: str) -> frozenset[str]:
    """Words apart by white space, with `_` for the space inside a compound."""
    return frozenset(word.replace("_", " ") for word in text.split())


KINDS = {
    "person": words("""
        person people queen king prince princess wizard witch mage sorceress samurai ninja cowboy pirate
        warrior barista gamer superhero bride groom monk clown viking
    """),
    "animal": words("""
        animal bird cat dog horse sheep cow elephant bear zebra giraffe mouse bat fox seal crane fish crab
        lobster turkey shrimp octopus shiba shiba_inu axolotl labradoodle goldendoodle doge t-rex dino
        red_panda pet pup piglet kitty chick bunny cub goldfish salmon tuna sloth
    """),
    "creature": words("""
        robot android cyborg mech mecha alien monster dragon unicorn ghost zombie skeleton goblin orc troll
        elf fairy demon angel mermaid pokemon phoenix creature snowman
    """),
    "object": words("""
        pen bird_house dog_house doll_house tree_house gingerbread_house record_player table desk shelf
        plant cactus ball cube sphere cone pyramid cylinder balloon egg coin sign flag mirror pillow cushion
        plushie plush figurine rock stone pebble leaf log rose pumpkin mushroom key marble gem crystal die
        cupcake burrito taco steak meatball macaron card envelope magazine newspaper rocking_horse tablet
        ipad iphone macbook drone skull seashell nut coaster button brick dumpling sausage candy
        chocolate_bar ice_cream ice_cream_cone towel blanket watch rubber_duck rubber_ducky action_figure
        lightsaber globe radio onion ladder shield arrow map scroll gift lollipop diamond lime bone speaker
        peach coconut shoe boot sneaker
    """),
    "container": words("""
        box bowl cup glass bottle vase basket pot pan plate tray jar can crate chest drawer cage nest tank
        aquarium fishbowl tent sink bathtub tub oven microwave refrigerator suitcase backpack handbag bag
        terrarium cabinet barrel
    """),
    "vehicle": words("""
        car truck bus train boat airplane vehicle van rocket spaceship starship ufo hot_air_balloon scooter
    """),
    "lamp": words("lamp candle lantern torch streetlight street_light street_lamp light_bulb chandelier"),
    "worn": words("""
        glasses sunglasses goggles headphones makeup clothes outfit jeans shorts hoodie t-shirt suit glove
        ring
    """),
    "part": words("""
        face head eye fur wing tail paw whisker horn feather skin body beard smile freckle wheel door handle
        tire tyre engine seat petal screen headlight hood bonnet lid ponytail bangs pupil portrait_shot
        silhouette nail scale fang bun braid lash
    """),
    "landmark": words("house building church tree bush fountain campfire fireplace fence palm_tree"),
    "scenery": words("""
        café diner background foreground backdrop landscape scenery scene sky sun moon star cloud sunset
        sunrise space galaxy nebula city cityscape skyline street road park garden forest woods field meadow
        grass lawn ground floor wall ceiling branch beach sea ocean river lake pond pool water wave snow
        sand mountain hill desert farm zoo kitchen room office studio stage counter countertop windowsill
        sidewalk track rail pasture savanna jungle market restaurant cafe rug carpet mat fire horizon
        distance nature wilderness interior air rain rainbow curtain wire stairs court runway platform
        harbor vine fern window roof bamboo ivy moss foliage
    """),
    "substance": words("""
        wood metal gold silver chrome plastic paper ice smoke steam fog mist dust food wine milk coffee tea
        rice pasta spaghetti soup salad sushi cheese clay wool yarn lace leather denim velvet silk neon
        porcelain china ceramic copper bronze iron steel fries popcorn corn
    """),
    "medium": words("""
        photo photograph photography picture image pic shot snapshot portrait headshot selfie painting
        drawing sketch illustration render rendering art artwork closeup close-up close_up view still
        wallpaper cartoon anime watercolor watercolour depiction footage polaroid macro print engraving
        doodle clipart icon masterpiece screenshot lithograph woodcut etching photoshoot mugshot
        oil_painting still_life lineart vector caricature visualization poster sticker logo emoji emblem
    """),
    "abstract": words("""
        angle poker palette_knife crane_shot dolly editor die_cut style camera_angle lens film canvas
        palette brush brushstroke pencil pen_and_ink ink pastel charcoal crayon airbrush canon nikon dslr
        kodak hasselblad gopro octane unreal blender bokeh bloom flare light lighting spotlight backlight
        softbox flash filter focus frame border panel grid pattern texture detail quality resolution
        contrast shadow reflection ray beam glow highlight composition concept design winner award master
        artist professional amateur model character hero classic beauty giant mini miniature solo viewer
        steampunk cyberpunk punk gothic realist impressionist surrealist minimalist modernist cubist
        expressionist futurist fantasy epic cinema movie tripod aperture shutter fisheye telephoto grain
        vignette watermark signature text word line curve shape form figure thing object item stuff subject
        element piece part side top bottom left right middle center centre front back edge corner end
        surface hue tone tint shade gradient particle sparkle effect pose look expression volume level type
        kind sort version series set number time day night morning evening lego origami pixel voxel poly
        mosaic graffiti comic manga chibi disney pixar ghibli nouveau deco geographic vogue society trending
        raw stock cover toon cel cell shader mask_layer accessory prop asset mockup product template sheet
        artifact feature male female young letter device tom jack nobody cutie darling favorite
    """),
}

PLURALS = words("people cattle geese")
UNCHANGED_IN_PLURAL = words(
    "sheep fish deer moose bison salmon koi shrimp aircraft samurai goldfish broccoli"
)
SOLD_IN_PAIRS = words("""
    scissors skis glasses sunglasses goggles headphones jeans pants trousers shorts binoculars pliers tongs
    tweezers earbuds
""")
SURFACES = words("table desk shelf counter countertop tray plate coaster mirror")
CROWDS = words("crowd audience family team couple army group gang band crew parade party")

LETTERED = words("sign text label banner caption poster board note card plaque")
GATHERINGS = words("couple crowd family audience")
UNCOUNTED = words("""
    chicken fish lamb duck turkey salmon tuna crab lobster shrimp football baseball basketball volleyball
    camera
""")
"""With no article these are a dish, a game or a setting of the shot."""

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

LIKENESSES = words("""
    statue sculpture figurine figure toy plush plushie doll model replica logo tattoo mural carving bust
    robot balloon emblem mascot puppet
""")
"""A "statue of a cat" shows a cat to people, and perhaps not to a detector."""

MODIFIERS_OF_LIKENESS = words(
    "toy stuffed plush origami lego paper rubber robot robotic mechanical inflatable"
)

BELONGINGS = words("""
    food bowl bed toy collar leash treat house carrier tree litter cage feeder nest costume mask print hat
    hoodie saddle
""")
"""After an animal's name these are meant for it, or look like it: the animal need not be there."""

PORTIONS = words("slice piece bite half chunk wedge bit loaf head scoop serving")
GROUPS = words("""
    group herd flock pack bunch pile stack row line crowd swarm school litter collection set bouquet fleet
    family team army cluster array assortment variety heap handful lot number bundle pride gang circle ring
    ton load dozen hundred thousand million couple parade troop series selection arrangement
""")
UNITS = words("""
    year yr yo month week day hour minute second o'clock am pm century mm cm km inch in foot feet ft meter
    metre mile kg lb pound oz ounce liter litre ml gallon k d bit px pixel mp megapixel dpi fps degree
    percent point star story storey floor tier layer level bedroom lane door wheel seat seater string speed
    panel piece step color colour tone quarter third half dollar euro cent time
""")
NUMBERED = words("""
    number no formula route engine version model chapter level size age aged iso type class mark series
    apollo boeing porsche iphone playstation windows cinema portra room page top circa year
""")
"""A numeral after one of these is a name."""

MANY_VIEWS = words(
    "collage pattern sheet panel grid views angles poses mirror reflection reflected storyboard"
)
"""A picture with one of these shows the same thing more than once."""

WORN_IN_PAIRS = words("shoe boot sneaker sandal slipper sock glove mitten earring skate chopstick heel")
COMPOUNDS = frozenset(word for group in KINDS.values() for word in group if " " in word)
