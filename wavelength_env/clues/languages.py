"""What the clue rules know of English and Italian. Words are in lower case and without accents."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Language:
    stemmer: str  # Snowball's name for the language
    stop_words: frozenset[str]  # these do not count as a card's words
    irregular: dict[str, str]  # a form that no affix explains, and the head of its family
    lookalikes: frozenset[str]  # these only seem to be a shorter word with an affix or another ending
    prefix: re.Pattern[str]
    suffixes: tuple[str, ...]  # those that the stemmer leaves on
    compound_parts: frozenset[str]  # words that are often written joined to another
    cardinal: re.Pattern[str]
    fraction: re.Pattern[str]
    halves: frozenset[str]  # these are a proportion even with no number before them
    articles: frozenset[str]
    of: frozenset[str]
    units: frozenset[str]
    fillers: frozenset[str]  # a number with nothing but these is still bare
    percent: re.Pattern[str]
    out_of: str  # a pattern for the words between the two numbers of a proportion
    modifier: str  # a pattern
    description: re.Pattern[str]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _families(text: str) -> dict[str, str]:
    """Families are separated by commas, each with its head first."""
    return {word: family.split()[0] for family in text.split(",") for word in family.split()}


def _any_of(text: str) -> str:
    return "(?:" + "|".join(word.replace("_", " ") for word in text.split()) + ")"


# Names and idioms that look like a proportion, or as a whole clue like a place on the dial.
_IDIOM = _any_of("[1-9]_?up one_?up seven_?up seven_eleven 7_11 9_to_5 nine_to_five one_way one_on_one plus_one")
NUMERIC_NAMES = re.compile(
    r"(?<![\d/])(?:9/11|24/7|7[- ]eleven|20/20(?= vision| hindsight))(?![\d/])"
    rf"|^\W*(?:a |the )?{_IDIOM.replace(' ', '[- ]')}\W*$"
)

_ENGLISH_NUMBER = _any_of("""
    zero nought one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion
    trillion dozen""")

ENGLISH = Language(
    stemmer="english",
    stop_words=_words("""
        a all an and any are as at be been but by can cannot could did do does don for from had has have he her his i
        if in into is isn it its like me my no non not of off on one only onto or our s she should so t than that the
        their them they this to too up very was we were what when which who will with without would you your"""),
    irregular=_families("""
        good better best, bad worse worst, far farther farthest further furthest, little less least, many more most,
        old elder eldest elderly, hot heat, long length, strong strength, wide width, deep depth, high height,
        broad breadth, young youth, wise wisdom, true truth truly, dead die died dying death, live life lives alive,
        poor poverty, proud pride, angry anger, hungry hunger, fun funny, safe safety, hero heroic heroism,
        man men, woman women, child children, person people, foot feet, tooth teeth, mouse mice, goose geese, ox oxen,
        leaf leaves, knife knives, wolf wolves, wife wives, thief thieves, freeze froze frozen, break broke broken,
        buy bought, sell sold sale, eat ate eaten edible inedible, drink drank drunk, fly flew flown flight,
        sleep slept asleep, wake woke woken awake, speak spoke spoken speech, write wrote written, sing sang sung song,
        think thought, teach taught, know knew known knowledge, forget forgot forgotten, hide hid hidden, lose lost,
        win won, make made, build built, take took taken, give gave given, go went gone, run ran, swim swam, sink sank
        sunk, fall fell fallen, grow grew grown growth, wear wore worn, steal stole stolen, fight fought, keep kept,
        tell told, say said, hear heard, see seen, feel felt, blow blew blown, draw drew drawn, bleed blood,
        carry carrier"""),
    lookalikes=_words("""
        hotel corner flower forest mother brother butter summer number hammer manner matter letter litter shower tower
        shoulder slipper ladder dinner supper bitter banner badger ginger finger liver paper pepper rubber sewer drawer
        sweater master mister poster hamster lobster monster oyster corny offer proper copper cater cower wander temper
        counter center whisker beer pier tier inner meter peter muster mustard earnest interest honest modest digest
        tempest priest early only family belly bully jelly holly lily rally fairy party army pony baby lady city tiny
        puppy poppy penny bunny candy country ferry story tidy busy body bury ruby many pity study factory irony
        polish finish punish parish radish relish banish vanish danish flourish furnish varnish publish garnish
        business witness harness kitten mitten garden listen linen oven raven siren warden pollen token
        university universe organ organic organisation organization animal animation general generous generation
        news evening earring herring ceiling pudding wedding shortage hardly lately important import experiment
        uncle under union unit unique until universal inform invest income insect inside invent infant intend inspire
        instruct intense discover disease display dismiss discount dissolve mistake mission superb overall overture
        everest monkey spanner battery cookie butterfly mangrove carpet carrot wardrobe handsome understand
        alien alley antique apple barrier bother career charter comedy county courtesy easter forty harvest haven heaven
        holy laboratory layer petty policy potter ready reply rubbish sister tender treaty warren
        heavy history honey company colony copy curry marry mastery navy palsy pretty every heresy buddy hobby lobby
        scar phony phoney tacky silly stingy puny wary weary testy cocky husky seedy tipsy batty catty dotty potty
        natty ratty barmy lousy dingy hardy burly surly cheeky gory posy campy cagey clammy crabby cranky dinky
        grubby kinky lanky pasty perky portly racy randy ruddy scrappy shoddy spunky stocky sultry tardy tatty
        wacky comely stately slippery fancy dandy"""),
    prefix=re.compile(r"(?:un|non|dis|mis|anti|semi|super|ultra|hyper|mega|over|under|in(?=.{6})|im(?=[mp].{4}))"),
    suffixes=("er", "ers", "est", "ish", "ness", "ly", "less", "ful", "y", "ie", "ies", "en", "ened", "ening", "ener"),
    compound_parts=_words("""
        back bag ball bed bell berry bird board boat book box bread bulb cake car cat coat cut day dog door drop fall
        field finger fire fish flash fly foot grand ground hand head hole horse house land life light line man moon
        night paper pot proof rain road room sand sea ship shoe shot side sky snow song spot star stick stone storm
        suit sun time tooth top town tree walk ware water way wear weight wife wind woman wood work world worm yard"""),
    cardinal=re.compile(rf"{_ENGLISH_NUMBER}+(?:ish)?"),
    fraction=re.compile(r"half|halves|(?:third|quarter|fourth|fifth|sixth|seventh|eighth|ninth|tenth|hundredth)s?"),
    halves=_words("half halfway midway midpoint quarter"),
    articles=_words("a an"),
    of=_words("of"),
    units=_words("""
        second seconds minute minutes hour hours day days week weeks month months year years century inch inches foot
        feet mile miles metre metres meter meters km pound pounds ounce kilo kilos kg ton tonne pint pints litre litres
        liter liters gallon cup cups teaspoon tablespoon dollar dollars"""),
    fillers=_words("""
        a about above across almost along an and approx approximately around at barely below between bit by centre
        center circa close dial dot exactly from is ish it just least left less like little mark maybe middle minus
        more most near nearly no notch notches number odd of on or over past plus point points position precisely
        right roughly s say scale score so spectrum target than the there tick ticks times to towards under up way"""),
    percent=re.compile(r"\b(?:per ?cent(?:ages?|iles?)?|pct|per mille)\b"),
    out_of=r"(?:(?:parts?|stars?|points?|times?|chances?) )?(?:out of|outta|in|of|over|on a scale (?:of|from|to))",
    modifier=_any_of("""
        but very almost nearly slightly somewhat fairly rather quite really extremely barely hardly mildly kinda
        sorta kind_of sort_of a_bit a_tad a_little(?=_\\w+(?:er|y)\\b) too(?=_\\w) mostly partly moderately totally
        incredibly except although after during"""),
    description=re.compile(
        r"^(?:some(?:one|body|thing|where|place)|any(?:one|body|thing|where)) \w+"
        r"|\b(?:someone|somebody|something|somewhere|person|people|place|thing|things|object|animal|guy|a man|a woman)"
        r" (?:who|whom|whose|that|which|where|you)\b"
    ),
)

_ITALIAN_NUMBER = _any_of("""
    zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici sedici
    diciassette diciotto diciannove venti vent(?=[uo]) (?:tren|quaran|cinquan|sessan|settan|ottan|novan)t(?:a|(?=[uo]))
    cento cent(?=ott) mille mila milion[ei] miliard[oi]""")

ITALIAN = Language(
    stemmer="italian",
    stop_words=_words("""
        a ad agli ai al all alla alle allo che chi ci col come con d da dagli dai dal dall dalla dalle degli dei del
        dell della delle dello di e ed fra gli ha i il in l la le lo ma meno mi molto ne negli nei nel nell nella nelle
        nello non o per piu poco se senza si sono su sugli sui sul sull sulla sulle ti tra troppo un una uno"""),
    irregular=_families("""
        buono buon bene meglio migliore migliori ottimo ottima ottimi ottime bonta, bello bel bei begli belta,
        cattivo peggio peggiore peggiori pessimo pessima pessimi pessime cattiveria, grande gran maggiore maggiori,
        piccolo minore minori minimo minima, caldo calore calura caloroso calorifero, uomo uomini, dio dei,
        povero poverta, pulito pulizia ripulire, vecchio vecchiaia,
        giovane gioventu, morto morte morire mortale, vivo vita vivere, forte forza,
        luce luminoso luminosa illuminare illuminazione, acqua acquatico acquoso, re regina, nuovo novita"""),
    lookalikes=_words("""
        carota carote carino carina carini carine altare lente lenti corte cortina cortile malato malata durante pacino
        pacco pacchi pacchetto leggere legge leggi caso casi casino casuale scorta porco porci sporta spiano spiaggia
        mattone mattoni mattina mattino bottone burrone tacchino mulino postino colla collina pollo polline salto
        salone salotto salumi salita salire salute dolcevita fortuna pianeta pianista pianto pianta piante grano granata
        verme verso vernice belga calcio calza calo calare lunedi riccio ricci fine finale durata salame moro mora
        pescare pesce pesci pesca riso ritardo rispetto riposo ricordo risposta insalata incontro incanto intero
        ribelle carezza canone canotto costume comunista grandine granello limone melone marito montone pannello
        pastello pastore secchio secchiello ecco sport spicchio torino torrone verdura verifica modello modo partita
        assolutamente appuntamento persona persone"""),
    prefix=re.compile(
        r"(?:surris|ris|ri|stra|super|iper|ultra|arci|anti|semi|sotto|sopra|dis|in|im(?=[bmp])|s|r?a([b-z])(?=\1))"
    ),
    suffixes=(
        *(
            body + ending
            for body in _words("issim in ett ell on acci ucci ott astr ezz ur or os ist ism ific ifist ifism ai icin")
            for ending in "aeio"
        ),
        *("amente", "emente", "mente", "issimamente", "ita", "itudine", "ume", "eria", "izia", "aggine", "oloso"),
    ),
    compound_parts=_words("alto basso porta capo ferro terra acqua piano forte cassa gratta cielo mezzo mezza"),
    cardinal=re.compile(rf"{_ITALIAN_NUMBER}+|(?:dec|dozz|vent|(?:tren|quaran|cinquan|sessan|settan|ottan|novan)t)ina"),
    fraction=re.compile(r"(?:mezz|terz|quart|quint|sest|settim|ottav|non|decim)[oi]"),
    halves=_words("meta mezzo mezza"),
    articles=_words("un"),
    of=_words("di d del dell della dello dei degli delle"),
    units=_words("""
        secondo secondi minuto minuti ora ore giorno giorni settimana mese mesi anno anni secolo metro metri chilometro
        chilometri km chilo chili kg grammi etto litro litri tazza bicchiere cucchiaio finale euro"""),
    fillers=_words("""
        a al all alla appena attorno bersaglio centro circa da dal del della destra di direi e esattamente esatto forse
        fra giu il in incirca intorno l la lo meno numero o oltre per piu po poco posizione precisamente punti punto
        quasi scala sinistra sopra sotto spettro strada su sui sul tacca tacche tra un una verso virgola voto"""),
    percent=re.compile(
        r"(?:\b|(?<=[aeio]))(?:percento|percentual[ei]|percentile)\b|\bper (?:cento|100|mille)\b(?! anni)"
    ),
    out_of=r"(?:(?:part[ei]|stell[ae]|punt[oi]|volt[ae]|possibilita) )?(?:su|ogni|di|su una scala (?:da|di))",
    modifier=_any_of("""
        ma molt[oaie] quasi leggermente lievemente abbastanza piuttosto estremamente davvero troppo appena poco
        parecchio un_po una_specie_di una_sorta_di un_tipo_di piu_o_meno tranne dopo durante"""),
    description=re.compile(
        r"^(?:qualcuno|qualcuna|qualcosa|chi|chiunque) \w+"
        r"|\b(?:qualcuno|qualcosa|uno|colui|colei|quello|persona|persone|gente|tizio|posto|luogo|cosa|oggetto|animale)"
        r" (?:che|dove|in cui|con cui)\b"
    ),
)

LANGUAGES = {"en": ENGLISH, "it": ITALIAN}
