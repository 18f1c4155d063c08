"""The kind of thing that a noun names in prompts, where the dictionary lacks it or means another."""

from .nouns import words

KINDS = {
    "person": words("""
        artist ballerina barbarian barista batman boxer bride brunette catgirl cinderella clown cosplayer
        cowboy cowgirl darth_vader deadpool diver druid dumbledore dwarf einstein firefighter gamer gandalf
        geisha gladiator goku groom hulk individual influencer jedi joker king mage maid mario monk naruto
        necromancer ninja nurse paladin people person pirate prince princess queen rapunzel redhead rogue
        samurai santa santa_claus schoolgirl shaman skateboarder snow_white snowboarder sorcerer sorceress
        spaceman spider-man spiderman stormtrooper superhero superman supermodel superwoman teen triplets
        twins viking villain waifu warrior witch wizard wonder_woman
    """),
    "animal": words("""
        alpaca animal axolotl badger bat bear beaver bee bird bulldog bunny butterfly capybara cardinal cat
        chameleon chick chihuahua cow crab crane cub dachshund dalmatian dino dog doge donkey dragonfly
        elephant fish fox giraffe goldendoodle goldfish hippo horse jellyfish kitsune kitty koi labradoodle
        ladybug lemur llama lobster meerkat mole mouse octopus pet piglet puffin pup quokka raccoon red_panda
        salmon seahorse seal sheep shiba shiba_inu shrimp sloth stag starfish swan t-rex tabby toucan
        triceratops tuna turkey velociraptor zebra
    """),
    "creature": words("""
        alien android angel beast bigfoot bot centaur creature cthulhu cyborg demogorgon demon devil dragon
        droid elf fairy gargoyle genie ghost gnome goblin godzilla golem gundam humanoid kaiju kraken mascot
        mech mecha mermaid minion monster mummy muppet ogre orc pegasus phoenix pikachu pokemon robot
        scarecrow shrek skeleton smurf snowman sonic spongebob totoro troll unicorn vampire werewolf wyvern
        xenomorph yeti yoda zombie
    """),
    "object": words("""
        accordion acorn action_figure airpod amulet anchor arrow badge bagel ball balloon banner barbell
        battery billboard bird_house birdhouse blackboard blade blanket block bone bonsai bookcase bookmark
        bookshelf boot boulder bouquet brick broom brownie bubble bulb burrito button cactus camcorder candy
        cappuccino card cattail chalkboard chessboard chip chocolate chocolate_bar chopstick cigar cigarette
        coaster cocktail coconut coffee_table coin cone console controller cookbook cookie cracker croissant
        cross crystal crystal_ball cube cupcake cushion cylinder dagger desk dewdrop diamond diary die diorama
        dog_house doghouse doll_house drill drone droplet dumbbell dumpling earbud easel egg emerald eraser
        espresso eyeball fan feather fern fig figurine flag fossil french_fry gamepad gem gemstone gift
        gingerbread_house globe gravestone grill gummy hammock harp headset heart hexagon hourglass ice_cream
        ice_cream_cone ipad iphone journal joystick katana kettle key keycap ladder latte leaf lettuce
        lightsaber lily_pad lime lock log lollipop macaron macbook magazine mailbox map marble marshmallow
        martini mat meatball medal milkshake mirror mushroom napkin needle net newspaper nightstand novel
        nugget nut omelette onion orb outlet paintbrush pane peach pearl pebble pen pentagon perfume pickle
        pill pillar pillow pinecone pipe plant plug plush plushie popsicle postcard potion pretzel printer
        pumpkin puppet puzzle pyramid quilt rack racquet radio raindrop record_player rectangle ribbon rock
        rocking_horse rope rose router rubber_duck rubber_ducky ruby sandcastle sapling sapphire sausage
        scanner scroll seashell seedling shelf shield shoe sign signpost skull smartwatch smoothie sneaker
        snow_globe snowflake soap socket speaker sphere sponge staff stamp stapler steak sticker stone
        stroller succulent sushi_roll swing_set table tablet taco tart teapot textbook ticket tombstone totem
        towel trash_can triangle trophy trumpet tuba turntable typewriter ukulele waffle wand watch wheelchair
        whistle whiteboard wreath wrist_rest
    """),
    "container": words("""
        aquarium backpack bag barrel basket bathtub beaker bottle bowl box cabinet cage can carton cauldron
        chest crate cup dish drawer envelope fishbowl flask glass handbag jar jug microwave nest oven package
        packet pan pitcher planter plate pot refrigerator saucer sink suitcase tank tent terrarium tray tub
        vase wallet
    """),
    "vehicle": words("""
        airplane airship blimp bmw boat bus cab camper car caravan ferrari hot_air_balloon hovercraft
        lamborghini mercedes minivan mustang porsche raft rocket rocket_ship rover scooter shuttle spaceship
        starship subway supercar suv tesla tractor trailer train tram truck ufo van vehicle zeppelin
    """),
    "lamp": words("candle chandelier lamp lantern light_bulb street_lamp street_light streetlight torch"),
    "worn": words("""
        apron armour belt bow_tie bowtie bracelet cape cloak clothes collar crown earring eyeglasses glasses
        glove goggles hairpin headphones helmet hoodie jeans jersey jumper kimono makeup outfit overalls ring
        shorts skirt sock spacesuit spectacles suit sunglasses sunhat t-shirt tiara top_hat tophat tuxedo
        visor
    """),
    "part": words("""
        abs antler bang bangs bark beak beard body bonnet braid bun cheekbone dimple engine eye eyebrow
        eyelash face fang fin freckle fur handle head headlight heel hood hoof horn iris lash lid nail paw
        petal pigtail ponytail portrait_shot pupil rim scale scar screen seat silhouette skin sleeve smile
        snout stem strap tail tentacle tire trunk tusk twintails tyre wheel whisker wing
    """),
    "landmark": words("""
        arch bakery bonfire bridge building bush cabin cafe café campfire carpet church curtain dome door
        fence fireplace flame fountain gazebo house iceberg igloo island lighthouse monument moon mountain
        pagoda palm_tree pier planet portal rainbow rug ruin shop skyscraper staircase store storefront tomb
        tornado tree tree_house treehouse volcano waterfall windmill window
    """),
    "scenery": words("""
        air architecture arena attic aurora aurora_borealis avenue backdrop background bamboo bar beach branch
        carnival ceiling circus city cityscape cloud coffee_shop coffeeshop comet counter countertop court
        desert diner dining_room distance dreamscape dungeon farm field fire firework fireworks floor foliage
        foreground forest galaxy gallery garden grass graveyard ground hall hallway harbor hill horizon hotel
        interior ivy jungle kitchen lake landscape lawn library lightning living_room lobby market marketplace
        marsh maze meadow moss nature nebula northern_lights ocean office park pasture platform pond pool pub
        rail railroad railway rain restaurant river road roof rooftop room runway sand savanna scene scenery
        sea seascape sidewalk sky skyline skyscape snow snowscape space stadium stage stairs star street
        studio subway_station sun sunrise sunset swamp tabletop tavern theater theatre track underwater
        universe village vine wall wasteland water wave wilderness windowsill wire woods zoo
    """),
    "substance": words("""
        bacon beer bronze ceramic cereal champagne cheese china chrome clay coffee copper coral corn curry
        denim dough dust foam fog food fries gold ham hay ice iron lace lava leather metal milk mist neon
        noodles paper pasta plastic popcorn porcelain porridge ramen rice salad silk silver smoke soil soup
        spaghetti steam steel stew sushi tea velvet wheat whiskey wine wood wool yarn
    """),
    "medium": words("""
        ad advert advertisement album_cover anime art artwork blueprint book_cover caricature cartoon chart
        cinematography clipart close-up close_up closeup collage comic_strip concept_art depiction diagram
        doodle drawing emblem emoji engraving etching fanart flyer footage graphic headshot icon illustration
        image infographic key_art lineart lithograph logo macro masterpiece meme mockup mugshot mural
        oil_painting page painting photo photograph photography photoshoot pic picture pixel_art polaroid
        portrait poster print render rendering schematic screenshot selfie shot sketch snapshot still
        still_life tattoo thumbnail vector view visual visualization wallpaper watercolor watercolour woodcut
    """),
    "abstract": words("""
        absurdres accent accessory acrylic airbrush album amateur ancient angle annual antique aperture
        aquatic area article artifact artstation asset atmosphere author automatic avatar award axis back
        backlight base basic beam beauty behance blend blender blockbuster blonde bloom bohemian bokeh border
        bottom boundary breakfast breeze broad brush brushstroke camera_angle canon canvas cel cell center
        central centre cgsociety chalk champion character charcoal chibi chief cinema circuit classic client
        colonial color colored colour comic common compact companion composition concept consumer contemporary
        contrast corner cosmetic cover crane_shot crayon cream creator crisp cubist curve customer cutie
        cyberpunk darling day deco design designer detail deviantart device die_cut dinner disney display
        divine dolly domestic dry dslr earth_tone edge editor effect electric element end entire environment
        epic equal equipment ethnic evening expert expression expressionist exterior extra fabric facial
        familiar fan_art fantasy favorite favourite feature female figure film filter finish fisheye flare
        flash flat focus fold follower form frame front furniture futurist gear genius geographic ghibli giant
        glow gopro gothic gourmet gradient graffiti grain great grid guide hardware hasselblad heavy
        heavyweight hero highlight highres hollow home host hue illustrator immortal imperial impressionist
        indigo ink innocent interface intimate item ivory jack junior kind kit kodak laser lavender layer left
        legend lego lens letter level light lighting lightweight limited line link liquid livestock local
        location look loop lovely low lowres lunch lush machinery main major male manga maroon mask_layer
        master match material matte meal member merchandise metallic middle mini miniature minimalist mint mix
        mobile model moderate modern modernist morning mosaic movie mystic narrow national native natural
        neutral night nikon noble nobody nouveau number object octane oil open optic orbit ordinary organic
        origami origin outline paint palette palette_knife panel part particle pastel pattern pen_and_ink
        pencil permanent persona phantom piece pixar pixel pixiv place plain play poker poly pop portable pose
        powerhouse predator prey private pro product professional prop protector punk quality quick quiet
        range raw ray reach reader realist record reflection region regular release resolution rest right
        romantic rough round row royal rustic safe sage savage sculptor seasonal senior sensitive series set
        setting setup shade shader shadow shallow shape sheet short shutter side signature simple site small
        snack society softbox sole solid solo sort soul soundtrack source sparkle spirit spot spotlight spread
        stand state steady steampunk steep stock straight stretch stripe structure stuff style subject super
        superior surface surrealist surround sweet teal technical telephoto template terrain text texture
        thick thing tidy tile time tint tip tom tone tool toon top touch trail transport treat trending tripod
        turquoise type unreal upper user version video viewer vignette violet visionary vogue volume voxel
        watermark weather website well western wildlife wind winner word young zone
    """),
}

COMPOUNDS = frozenset(word for group in KINDS.values() for word in group if " " in word)
