import random

import pytest

from tabletop.errors import InputError
from wavelength_env.clues.rules import check_clue


def rules(clue, card="Cold/Hot", language="en"):
    return [breach.rule for breach in check_clue(clue, *card.split("/"), language)]


def misjudged(clues_by_card, language, rule, broken):
    """The clues, separated by semicolons, that do not get the expected verdict under a rule."""
    pairs = [(clue.strip(), card) for card, clues in clues_by_card.items() for clue in clues.split(";")]
    return [(clue, card) for clue, card in pairs if (rule in rules(clue, card, language)) != broken]


@pytest.mark.parametrize(
    ("card", "clues"),
    [
        ("Caldo/Freddo", ["Caffè"]),
        ("Pericoloso/Sicuro", ["Una Panda ai 120Km\\h", "Messaggiare mentre si guida"]),
        ("Fallimento/Capolavoro", ["La Gioconda"]),
        ("Sporco/Pulito", ["Barzelletta", "Poliziotto"]),
        ("Pacifista/Guerrafondaio", ["Gandhi", "America"]),
        ("Anni 80/Anni 90", ["One degli U2", "Otto sotto un tetto"]),
        ("Persona egoista/Persona altruista", ["Il mio fratello maggiore"]),
        ("Pessima abitudine/Buona abitudine", ["Lavarsi i denti"]),
        ("Persona cattiva/Persona buona", ["Freddy Krueger"]),
    ],
)
def test_clues_that_the_rulebook_permits_break_no_rule(card, clues):
    assert [rules(clue, card, "it") for clue in clues] == [[]] * len(clues)


@pytest.mark.parametrize(
    ("card", "clue", "expected"),
    [
        ("Pacifista/Guerrafondaio", "Amante della pace", [4]),
        ("Anni 80/Anni 90", "1991", [5]),
        ("Persona egoista/Persona altruista", "Il mio fratello maggiore che nasconde i barattoli di gelato", [6]),
        ("Pessima abitudine/Buona abitudine", "Lavarsi i denti dopo aver mangiato molte caramelle", [6, 7]),
        ("Pessima abitudine/Buona abitudine", "Parlare con la bocca piena durante il primo appuntamento", [6, 7]),
        ("Persona cattiva/Persona buona", "Qualcuno che ruba le caramelle ai bambini", [6, 8]),
    ],
)
def test_clues_that_the_rulebook_rejects_break_its_rule(card, clue, expected):
    assert rules(clue, card, "it") == expected


def test_rules_four_and_five_are_binding_and_the_rest_are_advice():
    breaches = check_clue("Someone who is very cold, 70% of the time", "Cold", "Hot")
    assert [(b.rule, b.binding) for b in breaches] == [(4, True), (5, True), (6, False), (7, False), (8, False)]
    assert "'cold'" in breaches[0].message


def test_the_family_of_an_english_card_word_breaks_rule_four():
    family = {
        "Cold/Hot": """COLD; coldest; colder; coldness; coldly; coldish; colds; hotter; hottest; hot dog; hotdog;
            red-hot poker; heat; heater; heated pool; superhot; Cold's end; co\u200bld; hót""",
        "Bad/Good": "better; best friend; worse; the worst; badly; goodness; baddie; goodies",
        "Sad/Happy": "happier; happiest; happiness; unhappy; happily; saddest; sadness; sadden",
        "Dark/Light": "darkness; darken; darkroom; lighthouse; sunlight; lighter; lighting; moonlight",
        "Safe/Dangerous": "danger; safest; unsafe; safety pin; dangerously",
        "Weak/Strong": "strength; stronger; weakness; weakened; strengthen",
        "Useless/Useful": "use; used car; usefulness",
        "Dry/Wet": "drier; driest; dryer; dried fruit; wetter; wetsuit; wetland",
        "Tiny/Large": "larger; largest; tiniest; tinier",
        "Smelly/Noisy": "smell; noise; noisier; smelling salts",
        "Possible/Mature": "impossible; immature; possibility; maturity",
        "Green/Grey": "greener; greens; greenish; greenhouse; greyer; greyish; greying",
        "Free/Holy": "freer; freest; holiest; unholy",
        "Scary/Phony": "scare; scared; scarier; phonier; phoniness",
        "City/Party": "cities; parties",
        "For children/For mice": "child; mouse",
    }
    assert misjudged(family, "en", 4, broken=True) == []


def test_english_words_that_only_look_like_the_card_pass():
    strangers = {
        "Cold/Hot": "hotel; hotels; photo; shot; scold; Colorado; cola; hotchpotch; wheat; theatre; cod; hoot",
        "Bad/Good": "badge; badger; badminton; goose; bet; bestiary; Baghdad",
        "Art/Car": "party; heart; artichoke; carpet; carrot; career; card; cart; scar; care; Arthur",
        "Old/New": "gold; newt; news; Newton; soldier; folder",
        "Low/Fast": "flower; slow; pillow; feast; clown",
        "Corn/Moth": "corner; mother; mothers",
        "Ear/Tin": "early; earth; tiny; bear",
        "Universal/Fair": "university; fairy; affair",
        "Hat/Win": "hater; wine; winter; window; wing",
        "Blue/Green": "Grey squirrel; greyhound; greed; Greece",
        "Grey/Prey": "green; greener; preen; Queen",
        "Heavy/Holy": "heaven; hole",
        "Part/Care": "parties; career",
        "Genuine/Phony": "Mobile phone; phones; phoning home",
        "Phone/Scar": "phony; phoney; scary",
        "Silly/Stingy": "window sill; bee sting",
        "Tacky/Wary": "thumb tack; world war",
        "Easy to do/Hard for a child": "A trip to Rome; Waiting for Godot; east",
    }
    assert misjudged(strangers, "en", 4, broken=False) == []


def test_the_family_of_an_italian_card_word_breaks_rule_four():
    family = {
        "Caldo/Freddo": """calda; caldi; caldissimo; caldissime; freddissima; freddezza; freddamente; calduccio;
            caldaia; scaldare; riscaldamento; raffreddore; raffreddare; calore; freddino; surriscaldato; il caldo""",
        "Cattivo/Buono": "migliore; ottimo; pessima; buonissimo; bontà; cattiveria; buon vino; cattivone",
        "Pacifista/Guerrafondaio": "pace; pacifico; pacifismo; guerra",
        "Lento/Veloce": "velocità; lentamente; lentezza; rallentare; velocissimo; velocista",
        "Povero/Ricco": "ricchi; ricchezza; ricchissimo; povertà; poveretto; arricchire",
        "Basso/Alto": "altissimo; altezza; alta marea; bassotto; abbassare",
        "Sicuro/Pericoloso": "pericolo; insicuro; sicurezza; pericolosissimo",
        "Brutto/Bello": "bellezza; bellissima; bruttino; bel tempo",
        "Sporco/Pulito": "sporcizia; pulizia; pulire; sporchi; ripulire",
    }
    assert misjudged(family, "it", 4, broken=True) == []


def test_italian_words_that_only_look_like_the_card_pass():
    strangers = {
        "Caldo/Freddo": "calcio; calendario; Freddy; calza; freccia; calamaro",
        "Basso/Alto": "salto; altare; altro; asfalto; base; bastone; smalto",
        "Economico/Caro": "carota; carta; carne; carro; carino",
        "Lento/Corto": "lente; lenticchie; talento; cortile; corte; scorta",
        "Pacifista/Guerrafondaio": "pacco; Al Pacino; fondo",
        "Leggero/Duro": "leggere; legge; legno; verdura",
        "Cibo per la festa/Cibo da re": "La voglia di partire; Pasta per cani",
    }
    assert misjudged(strangers, "it", 4, broken=False) == []


def test_numbers_percentages_and_proportions_break_rule_five():
    english = """70; 1991; 0.7; -5; #7; seventy; seventy-five; one; one hundred and ten; about 70; number seven; 70ish;
        seventyish; 70%; 70 %; seventy percent; seventy per cent; 90th percentile; 70% cocoa; three quarters; 7/10;
        two thirds full; a third; a third of the way; one and a half; half; halfway; a quarter; ¾; 7 out of 10; 3:1;
        seven out of ten; one in ten; 4 stars out of 5; 50-50; fifty fifty; zero point seven; 20 from the left; LXX;
        coffee (70); coffee, about 70; coffee 7/10; \uff17\uff10; a dozen; position 62; 7 on a scale of 10; 70 up;
        up to 7; 77 Up; seventy-seven up; 7 up from the left; 20/20"""
    italian = """70; settanta; settantacinque; ventitré; ventuno; trentotto; centottanta; duemila; uno; circa settanta;
        settanta per cento; settantapercento; il 70%; tre quarti; due terzi; un terzo; un quarto; metà; a metà strada;
        7 su 10; sette su dieci; uno su mille; una volta su tre; zero virgola sette; numero sette; una settantina"""
    assert misjudged({"Cold/Hot": english}, "en", 5, broken=True) == []
    assert misjudged({"Caldo/Freddo": italian}, "it", 5, broken=True) == []


def test_names_measures_articles_and_ordinals_pass_rule_five():
    english = """Apollo 13; 100 metres; the third man; one ring; One Direction; The One; no one; U2; R2-D2; Catch-22;
        2001: A Space Odyssey; Seven Samurai; 50 Cent; Route 66; Ocean's Eleven; a third wheel; half moon; first; 3rd;
        a quarter of an hour; 1/2 cup of milk; Henry VIII; Formula One; 7-Eleven; 24/7 gym; Paris, 1789; someone; XL;
        one of the Seven Dwarfs; 10,000 steps; 40 degrees; quarterback; tennis; Fifth Avenue; an hour and a half;
        AC/DC; French Quarter; 7:30 train; left; $100 bill; 7 Up; 7UP; 7-Up; Seven Up; 1-Up; 9 to 5; One Way; plus one;
        one-on-one; 20/20 vision"""
    italian = """Apollo 13; 100 metri; il terzo uomo; uno squalo; una pizza; I sette nani; Tre uomini in barca;
        un quarto d'ora; tre quarti d'ora; un terzo incomodo; Fiat 500; mezzo litro; sei bellissima; settembre; Trento;
        ottone; vento; tremare; primo; Quinto Fabio Massimo; quarti di finale; mezzanotte; millefoglie; 44 gatti"""
    assert misjudged({"Cold/Hot": english}, "en", 5, broken=False) == []
    assert misjudged({"Caldo/Freddo": italian}, "it", 5, broken=False) == []


def test_a_sixth_word_breaks_rule_six():
    assert rules("Jack-o'-lantern on a porch - outside") == []
    assert rules("A cup of tea with milk") == [6]


def test_modifiers_break_rule_seven():
    english = "very old tea; almost ice; slightly burnt toast; a kind of soup; tea but iced; tea after an hour"
    italian = "tè molto forte; quasi ghiaccio; una specie di zuppa; un po' di neve; tè ma verde; tè dopo un'ora"
    assert misjudged({"Cold/Hot": english}, "en", 7, broken=True) == []
    assert misjudged({"Caldo/Freddo": italian}, "it", 7, broken=True) == []
    assert misjudged({"Cold/Hot": "butter; every day; afternoon; a little dog"}, "en", 7, broken=False) == []
    assert misjudged({"Caldo/Freddo": "mare; doposci; un ponte; mamma"}, "it", 7, broken=False) == []


def test_a_description_in_place_of_a_name_breaks_rule_eight():
    english = "someone who skis; a place where lava flows; a thing that melts; something you drink"
    italian = "qualcuno che scia; un posto dove nevica; una cosa che brucia; un luogo in cui piove"
    assert misjudged({"Cold/Hot": english}, "en", 8, broken=True) == []
    assert misjudged({"Caldo/Freddo": italian}, "it", 8, broken=True) == []
    assert misjudged({"Cold/Hot": "Doctor Who; The Thing; Melrose Place"}, "en", 8, broken=False) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((None, "Cold", "Hot"), "clue must be text"),
        ((" ", "Cold", "Hot"), "clue must be text"),
        (("Tea", 3, "Hot"), "left must be text"),
        (("Tea", "Cold", b"Hot"), "right must be text"),
        (("x" * 501, "Cold", "Hot"), "500 characters"),
        (("Tea", "Cold", "Hot", "fr"), "language cannot be 'fr'"),
        (("Tea", "Cold", "Hot", ["en"]), "language cannot be"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        check_clue(*arguments)


def test_any_text_gets_a_verdict():
    rng = random.Random(0)
    pieces = [*"aeinsy'-/%:,( 07½²五🔥\0\ud800\u0301", "un", "er", "one", "third", "of", "issimo", "uno" * 30]
    for _ in range(1000):
        clue, left = ("".join(rng.choices(pieces, k=rng.randint(1, 5))) + "." for _ in range(2))
        assert all(4 <= breach.rule <= 8 for breach in check_clue(clue, left, "Hot", rng.choice(["en", "it"])))
