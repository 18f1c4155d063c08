"""Build the prompt parser's word list from WordNet 3.0.

    python -m training.prompt_lexicon /usr/share/wordnet

Debian's `wordnet-base` and `wordnet-sense-index` packages hold the files.
"""

from __future__ import annotations

import gzip
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from forge_vss_verifier_suite.prompts.lexicon import AGENTS, LEXICON_FILE, THINGS, Kind

# A sense takes the kind of the first line that names one of its ancestors, as lemma#sense.
ANCESTORS: list[tuple[Kind, str]] = [
    (Kind.PART, "body_part#1 body_covering#1 hair#1"),
    (Kind.CREATURE, "mythical_monster#1 monster#1"),
    (Kind.ANIMAL, "animal#1"),
    (Kind.PERSON, "person#1 spiritual_being#1 imaginary_being#1"),
    (Kind.WORN, "clothing#1 footwear#2 jewelry#1 armor#1 spectacles#1 mask#1 adornment#1"),
    (Kind.VEHICLE, "vehicle#1 public_transport#1"),
    (Kind.LAMP, "source_of_illumination#1 lamp#2 lighting_fixture#1"),
    (Kind.OBJECT, "sculpture#1 plaything#1 furniture#1 book#2"),
    (Kind.CONTAINER, "container#1 crockery#1 cooking_utensil#1 cage#1"),
    (Kind.ABSTRACT, "creation#2 decoration#1 system#1 medium#1 drug#1"),
    (Kind.SCENERY, "area#5 establishment#4 way#6 facility#1 surface#1 opening#10 excavation#3 grass#1"),
    (Kind.LANDMARK, "structure#1 tree#1"),
    (Kind.SCENERY, "geological_formation#1 body_of_water#1 location#1 land#4 vegetation#1 celestial_body#1"),
    (Kind.SCENERY, "atmospheric_phenomenon#1"),
    (Kind.SUBSTANCE, "beverage#1 fabric#1 building_material#1 flavorer#1 dairy_product#1 meat#1"),
    (Kind.OBJECT, "produce#1 fruit#1 baked_goods#1 snack_food#1 sweet#3 flower#1 flower#2 plant#2 fungus#1"),
    (Kind.OBJECT, "instrumentality#3 commodity#1 article#2 block#1 padding#1"),
    (Kind.SUBSTANCE, "matter#3 food#1"),
]
PARTS_OF_SPEECH = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
WORD = re.compile(r"[a-z]{2,}(?:[_-][a-z]{2,})?")


@dataclass(frozen=True)
class Synset:
    lemmas: list[str]
    parents: list[str]
    instance: bool


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.synsets = {}
        for line in (folder / "data.noun").read_text().splitlines():
            if not line.startswith(" "):
                fields = line.partition("|")[0].split()
                lemmas = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
                parents = [fields[i + 1] for i, field in enumerate(fields) if field in ("@", "@i")]
                self.synsets[fields[0]] = Synset(lemmas, parents, "@i" in fields)
        self.senses: dict[str, dict[int, tuple[str, int]]] = defaultdict(dict)
        """A noun's senses by rank: the synset, and how often a tagged corpus uses it."""
        self.uses: dict[str, Counter[str]] = defaultdict(Counter)
        for line in (folder / "index.sense").read_text().splitlines():
            key, offset, rank, tagged = line.split()
            lemma, _, rest = key.partition("%")
            part = PARTS_OF_SPEECH[rest[0]]
            if part == "n":
                self.senses[lemma][int(rank)] = (offset, int(tagged))
            if part != "n" or lemma in self.synsets[offset].lemmas:  # Capitalised lemmas are names.
                self.uses[lemma][part] += int(tagged) + 1
        self.roots = [
            (kind, {self.senses[name][int(rank)][0] for name, rank in re.findall(r"(\w+)#(\d+)", names)})
            for kind, names in ANCESTORS
        ]
        self.ancestors = cache(self._ancestors)

    def _ancestors(self, offset: str) -> frozenset[str]:
        return frozenset({offset}).union(*map(self.ancestors, self.synsets[offset].parents))

    def kind(self, offset: str) -> Kind:
        return next((kind for kind, roots in self.roots if roots & self.ancestors(offset)), Kind.ABSTRACT)

    def noun_kind(self, lemma: str) -> Kind | None:
        """The kind of the sense that someone describing a picture most likely means."""
        senses = [
            (self.kind(offset), tagged)
            for _, (offset, tagged) in sorted(self.senses.get(lemma, {}).items())
            if not self.synsets[offset].instance
            and (lemma in self.synsets[offset].lemmas or self.kind(offset) is Kind.ANIMAL)
        ]
        if not senses:
            return None
        first, most = senses[0]
        rivals = [kind for kind, tagged in senses[1:3] if 3 * (tagged + 1) >= most + 1]
        # For a rare word the order says little: an otter is a fur first, and a cherry a wood.
        if most < 5 and Kind.ANIMAL in rivals and first in (Kind.PERSON, Kind.SUBSTANCE, Kind.WORN):
            return Kind.ANIMAL
        if most < 5 and Kind.OBJECT in rivals and first in (Kind.SUBSTANCE, Kind.LANDMARK):
            return Kind.OBJECT
        mostly_verb = self.uses[lemma]["v"] > 4 * self.uses[lemma]["n"] and first in THINGS - AGENTS
        if mostly_verb or (first is Kind.ABSTRACT and THINGS.intersection(rivals)):
            return Kind.DOUBTFUL
        return first

    def is_kind_of_its_head(self, compound: str) -> bool:
        """A "police car" is a car, and needs no entry; a "sea horse" is not a horse."""
        head = compound.rpartition("_")[2]
        kind = self.noun_kind(head)
        heads = {offset for offset, _ in self.senses.get(head, {}).values() if self.kind(offset) is kind}
        return any(heads & self.ancestors(offset) for offset, _ in self.senses[compound].values())

    def first_names(self) -> set[str]:
        people = [s for o, s in self.synsets.items() if s.instance and self.kind(o) is Kind.PERSON]
        names = Counter(n.partition("_")[0].lower() for s in people for n in s.lemmas if "_" in n)
        return {name for name in names if WORD.fullmatch(name) and self.uses[name].total() <= 3}


def rows(folder: Path) -> list[str]:
    wordnet = WordNet(folder)
    irregular = dict(line.split()[:2] for line in (folder / "verb.exc").read_text().splitlines())
    names = wordnet.first_names()
    found = []
    for word in filter(WORD.fullmatch, {*wordnet.uses, *wordnet.senses, *irregular, *names}):
        kind, uses = wordnet.noun_kind(word), wordnet.uses[word].copy()
        if "_" in word:
            coloured = word.startswith(("red_", "blue_", "black_", "white_", "green_", "brown_", "gray_"))
            if kind is None or (wordnet.is_kind_of_its_head(word) and not coloured):
                continue
        if word in irregular and not word.endswith(("ing", "s")):
            uses["p"] = wordnet.uses[irregular[word]]["v"]
        if kind and not uses["n"]:
            uses["n"] = 1
        if uses or word in names:
            counts = " ".join(f"{part}{count}" for part, count in sorted(uses.items()) if count)
            found.append(f"{word.replace('_', ' ')}\t{kind or ''}\t{counts}\t{'name' * (word in names)}")
    return sorted(found)


if __name__ == "__main__":
    LEXICON_FILE.write_bytes(gzip.compress("\n".join(rows(Path(sys.argv[1]))).encode(), mtime=0))
