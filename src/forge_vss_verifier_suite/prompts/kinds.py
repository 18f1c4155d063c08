"""The kind of thing that a noun names in prompts, where the dictionary lacks it or means another."""

from .nouns import words

KINDS = {
    "person": words("""
        artist assassin ballerina barbarian barista batman biker boxer bride brunette catgirl ceo cinderella
        civilian clown coach cook cosplayer cowboy cowgirl coworker criminal customer darth_vader deadpool
        diver dj driver druid dumbledore einstein fighter firefighter fireman gamer gandalf geisha gladiator
        goku goth graduate grandma grandpa granny groom guest heroine hipster hitman hulk individual
        influencer iron_man jedi joker judge king lover lumberjack mage maid mario mercenary monk naruto
        necromancer ninja nurse outlaw owner paladin peasant people performer person pilot pirate prince
        princess queen rapper rapunzel rebel redhead rogue sailor samurai santa santa_claus schoolgirl shaman
        skateboarder snow_white snowboarder sorcerer sorceress spaceman spider-man spider_man spiderman spy
        stormtrooper stranger streamer striker superhero superman supermodel supervillain superwoman tailor
        teen triplets twins veteran viking villain vlogger volunteer waifu warrior witch wizard wonder_woman
        youtuber
    """),
    "animal": words("""
        alpaca animal axolotl badger bat bear beaver bee bird buffalo bug bulldog bunny butterfly capybara
        cardinal cat chameleon chick chihuahua cow crab crane cub dachshund dalmatian dino dog doge donkey
        dragonfly elephant fawn fish fox giraffe goldendoodle goldfish hippo horse jellyfish kitsune kitty koi
        labradoodle ladybug lemur llama lobster mammoth meerkat mole monkey mouse octopus pet pig piglet
        puffin pup quokka raccoon rat red_panda salmon seahorse seal sheep shiba shiba_inu shrimp sloth snake
        stag starfish swan t-rex tabby toucan triceratops tuna turkey velociraptor worm yak zebra
    """),
    "creature": words("""
        alien android angel beast bigfoot bot centaur creature cthulhu cyborg demogorgon demon devil dragon
        droid dwarf elf fairy gargoyle genie ghost gnome goblin godzilla golem gundam hello_kitty hobbit
        humanoid kaiju kraken mascot mech mecha mermaid mickey_mouse minion monster mummy muppet ogre orc
        pac_man pegasus phoenix pikachu pokemon robot scarecrow shrek skeleton slime smurf snowman sonic
        spongebob totoro troll unicorn vampire werewolf wyvern xenomorph yeti yoda zombie
    """),
    "object": words("""
        accordion acorn action_figure airpod americano amulet anchor arcade_machine arrow asteroid axe badge
        bagel ball balloon bandage banner bao baozi barbell battery beacon bean bell bike_rack billboard
        bird_house birdhouse blackboard blade blanket block blossom bolt bomb bone bonsai bookcase bookmark
        bookshelf boombox boot boulder bouquet bow bread brick broom brownie bubble bulb buoy burrito button
        cable cactus calendar camcorder candy cappuccino capsule card carousel cattail chalkboard checkerboard
        chess_piece chessboard chestnut chip chocolate chocolate_bar chopstick christmas_tree cigar cigarette
        clipboard coaster coat_rack cocktail coconut coffee_machine coffee_maker coffee_table coin comb cone
        console controller cookbook cookie cork cot cracker croissant cross crystal crystal_ball cube cupcake
        cushion cutting_board cylinder dagger dartboard desk dewdrop diamond diary die diorama disk dog_house
        doghouse doll_house domino doorknob dragon_fruit drill drone droplet drum drumstick dumbbell dumpling
        earbud easel egg emerald eraser espresso espresso_machine evergreen eyeball fan feather fern fig
        figurine flag fossil frappe french_fry funnel gamepad gem gemstone gift gingerbread_house globe
        gravestone grill gummy gyoza hammer hammock harp headset heart hexagon hook hose hourglass ice_cream
        ice_cream_cone ipad iphone ipod jewel journal joystick kale katana kebab kettle key keycap keychain
        ladder lamp_post lasagna latte leaf lettuce lightsaber lily_pad lime lock locker log lollipop macaron
        macbook macchiato magazine mailbox mandarin map marble marshmallow martini mat meatball medal
        medallion meteor milkshake mirror mixer mocha mochi mushroom napkin needle net newspaper nightstand
        novel nozzle nugget nut omelette onion orb outlet paddle_board paintbrush pane paper_airplane
        paper_boat paper_plane passport pawn peach pearl pebble pen pencil pentagon perfume piano pickle pill
        pillar pillow pinecone pipe plank plant plug plush plushie pole popsicle postcard potion power_outlet
        pretzel printer pudding pump pumpkin puppet puzzle pyramid quilt rack racquet radiator radio raindrop
        receipt record_player rectangle ribbon rock rocking_horse rope rose router rubber_duck rubber_ducky
        ruby sail sandcastle sapling sapphire sausage scanner scroll sculpture seashell seedling
        sewing_machine shelf shield shoe shovel shower_curtain sign signpost skull smartwatch smoothie sneaker
        snow_board snow_globe snowflake soap socket speaker sphere sponge sprout staff stamp stapler statue
        steak stick sticker stone stool straw stroller stuffed_animal succulent sundae surf_board sushi_roll
        swing swing_set table tablet taco tart teapot textbook ticket tile tiramisu toast token tombstone
        toothpick totem towel toy trash_can triangle trophy trumpet tuba tube turntable typewriter ukulele
        vacuum_cleaner vegetable vending_machine waffle wand washing_machine watch wheelchair whistle
        whiteboard wreath wrench wrist_rest yam
    """),
    "container": words("""
        aquarium backpack bag barrel basket bathtub beaker bottle bowl box cabinet cage can carton cauldron
        chest container crate cup cupboard dish drawer dumpster envelope fishbowl flask glass handbag jar jug
        keg microwave nest oven package packet pan pitcher planter plate pot refrigerator saucer sink suitcase
        tank tent terrarium tray tub vase wallet
    """),
    "vehicle": words("""
        airplane airship blimp bmw boat bus cab camper car caravan ferrari hot_air_balloon hovercraft
        lamborghini mercedes minivan mustang porsche raft rocket rocket_ship rocketship rover scooter shuttle
        spaceship starship subway subway_car supercar suv tesla tractor trailer train tram truck ufo van
        vehicle zeppelin
    """),
    "lamp": words("candle chandelier lamp lantern light_bulb street_lamp street_light streetlight torch"),
    "doubtful": words("""
        ammunition apparatus arms artillery assembly audience bar bath beverage blender blob bloom board brush
        canvas carrier cash cell chain character circle clip coil commuter crayon crop decoration dessert
        detector device distributor dollar dot drink feeder figure file fluorescent folder frame freight
        furniture fuse gauge gear generator giant gig gum hero holder implement import instrument jam killer
        leader lens letter linen maker mate meal model molecule money mound mount note observer ornament oval
        pad palette panel partner peg perch portfolio producer receiver record recorder reflector rig sensor
        sheet shipment shooter sleeper slide sow spirit sponsor spring square staple starter stray successor
        survivor switch tape tool topping trap treasure trigger tripod victim virus wildlife witness
    """),
    "worn": words("""
        apron armband armour bandana bandanna bathing_suit belt bow_tie bowtie bracelet cape cloak clothes
        collar crown diving_suit earring eyeglasses flight_suit glasses glove goggles hairpin hazmat_suit
        headband headphones helmet hoodie jeans jersey jumper kimono lab_coat makeup outfit overalls pants
        ring shorts skirt sock space_suit spacesuit spectacles suit sunglasses sunhat t-shirt tiara top_hat
        tophat trench_coat tuxedo visor wet_suit
    """),
    "part": words("""
        abs antler bang bangs bark beak beard body bonnet braid bun cheekbone dimple engine eye eyebrow
        eyelash face fang fin freckle fur handle head headlight heel hood hoof horn iris lash lid lock_of_hair
        nail paw petal pigtail pocket ponytail pore portrait_shot pupil rim scale scar screen seat silhouette
        skin sleeve smile snout stem strap tail tentacle tire trunk tusk twintails tyre wheel whisker wing
    """),
    "landmark": words("""
        arch bakery bonfire bridge building bush cabin cafe campfire carpet church clock_tower colosseum
        curtain dome door fence ferris_wheel fireplace flame fountain gas_station gazebo house iceberg igloo
        island lighthouse mansion maple monument moon mountain oak opera_house pagoda palm_tree parthenon pier
        planet portal rainbow rug ruin shop skyscraper staircase store storefront tomb tornado tree tree_house
        treehouse volcano waterfall windmill window
    """),
    "scenery": words("""
        air amusement_park arcade architecture arena attic aurora aurora_borealis avenue backdrop background
        bamboo beach branch carnival ceiling circus city cityscape cloud coffee_shop coffeeshop comet counter
        countertop court crosswalk desert diner dining_room distance downtown dreamscape dungeon farm field
        fire firework fireworks floor foliage foreground forest galaxy gallery garden grass graveyard ground
        hall hallway harbor hill horizon hotel interior intersection ivy jungle kitchen lake landscape lawn
        library lightning living_room lobby market marketplace marsh maze meadow milky_way moss nature nebula
        northern_lights ocean office park pasture path platform pond pool pub rail railroad railway rain
        restaurant river road rock_formation roof rooftop room runway sand savanna scene scenery school sea
        seascape sidewalk skatepark sky skyline skyscape snow snowscape solar_system spa space spiral_galaxy
        stadium stage stairs star street studio subway_station sun sunrise sunset swamp tabletop tavern
        theater theatre town_square track trail underwater universe village vine wall wasteland water wave
        wilderness windowsill wire woods world zoo
    """),
    "substance": words("""
        bacon beer bronze ceramic cereal champagne cheese china chrome clay coffee copper coral corn curry
        denim dough dust foam fog food fries gold ham hay ice iron lace lava leather metal milk mist neon
        noodles paper pasta plastic popcorn porcelain porridge ramen rice salad silk silver smoke soil soup
        spaghetti stained_glass steam steel stew sushi tea velvet wheat whiskey wine wood wool yarn
    """),
    "medium": words("""
        ad advert advertisement album_cover anime art artwork blueprint book_cover caricature cartoon chart
        cinematography clipart close-up close_up closeup collage comic_strip concept_art cross-section
        depiction diagram doodle drawing emblem emoji engraving etching fanart flat_lay flatlay flyer footage
        graphic headshot icon illustration image infographic key_art knolling lineart lithograph logo macro
        masterpiece meme mockup mugshot mural oil_painting page painting photo photograph photography
        photoshoot pic picture pixel_art polaroid portrait poster print render rendering schematic screenshot
        selfie shot sketch snapshot still still_life tattoo thumbnail vector view visual visualization
        wallpaper watercolor watercolour woodcut
    """),
    "abstract": words("""
        absurdres accent accessory acrylic airbrush album amateur ancient angle annual antique aperture
        aquatic area article artifact artstation asset atmosphere author automatic avatar award axis back
        backlight base basic beam beat beauty behance blend blockbuster blonde bohemian bokeh border bottom
        boundary breakfast breeze broad brushstroke camera_angle canon cel center central centre cgsociety
        chalk champion charcoal chibi chief christmas cinema circuit classic client colonial color colored
        colour comic common compact companion compass_rose composition concept consumer contemporary contrast
        corner cosmetic cover crack crane_shot cream creator crest crisp cubist curve cutie cyberpunk darling
        day deco derivation design designer detail deviantart die_cut dinner direction disney display dive
        divine dolly domestic draw dry dslr earth_tone easter edge editor effect electric element end entire
        environment epic equal equipment ethnic evening expert expression expressionist exterior extra fabric
        facial familiar fan_art fantasy favorite favourite feature female film filter finish fisheye flare
        flash flat focus fold follower form forward front futurist genius geographic ghibli glow gopro gothic
        gourmet gradient graffiti grain great grid guide halloween hardware hasselblad heavy heavyweight
        highlight highres hollow home host housing hue illustrator immortal imperial impressionist indigo ink
        innocent inside interface intimate inversion item ivory jack junior kind kit kodak landmark laser
        lavender layer left legend lego level light lighting lightning_bolt lightweight limited line link
        liquid livestock local location look loop lovely low lowres lunch lush machinery main major male manga
        manifold maroon mask_layer master match material matte member merchandise metallic middle mini
        miniature minimalist mint mix mobile moderate modern modernist morning mosaic movie mystic narrow
        national native natural neutral night nikon noble nobody nouveau number object obstruction octane oil
        open optic orbit ordinary organic origami origin outline outside overcast paint palette_knife part
        particle pastel pattern pen_and_ink permanent persona phantom piece pixar pixel pixiv place plain play
        poker poly pop portable pose position post powerhouse predator prey private pro product professional
        prop protector puff punk quality quarters quick quiet range raw ray reach reader realist reflection
        region regular release resolution rest right romantic rough round row royal rustic safe sage savage
        sculptor seasonal senior sensitive series set setting setup shade shader shadow shallow shape short
        shutter side signature simple site slit small snack society softbox sole solid solo sort soul
        soundtrack source sparkle spot spotlight spread stand state steady steampunk steep stock straight
        stretch stripe structure stuff style subject super superior surface surrealist surround sweet teal
        technical telephoto template terrain text texture thick thing tidy time tint tip tom tone toon top
        touch transport transportation treat trend trending turquoise type unknown unreal upper user version
        video viewer vignette violet visionary vogue volume voxel watermark weather website well western wind
        winner word works young zone
    """),
}

COMPOUNDS = frozenset(word for group in KINDS.values() for word in group if " " in word)
