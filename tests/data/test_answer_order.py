"""Scales of answers are put in order in several languages, and by leading numbers in any."""

import pytest

from explorer_core.data.answer_order import suggested_order, unaccented, vocabularies

SCALES = [
    "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Totalmente de acuerdo",
    "Muy insatisfecho|Insatisfecho|Neutral|Satisfecho|Muy satisfecho",
    "Nada importante|Poco importante|Algo importante|Importante|Muy importante",
    "Nunca|Casi nunca|A veces|Casi siempre|Siempre",
    "Muy malo|Malo|Regular|Bueno|Muy bueno|Excelente",
    "Stimme überhaupt nicht zu|Stimme nicht zu|Weder noch|Stimme zu|Stimme voll und ganz zu",
    "Trifft gar nicht zu|Trifft eher nicht zu|Teils/teils|Trifft eher zu|Trifft völlig zu",
    "Sehr unzufrieden|Eher unzufrieden|Neutral|Eher zufrieden|Sehr zufrieden",
    "Nie|Selten|Manchmal|Oft|Sehr oft|Immer",
    "Sehr schlecht|Schlecht|Mittelmäßig|Gut|Sehr gut",
    "Pas du tout d'accord|Plutôt pas d'accord|Ni d'accord ni pas d'accord|Plutôt d'accord|Tout à fait d'accord",
    "Fortement en désaccord|En désaccord|Neutre|D'accord|Fortement d'accord",
    "Pas du tout satisfait|Peu satisfait|Assez satisfait|Très satisfait",
    "Jamais|Rarement|Parfois|Souvent|Très souvent|Toujours",
    "Discordo totalmente|Discordo|Não concordo nem discordo|Concordo|Concordo totalmente",
    "Discordo totalmente|Discordo parcialmente|Indiferente|Concordo parcialmente|Concordo totalmente",
    "Muito insatisfeito|Insatisfeito|Neutro|Satisfeito|Muito satisfeito",
    "Nunca|Raramente|Às vezes|Frequentemente|Sempre",
    "Péssimo|Ruim|Regular|Bom|Ótimo",
    "1 - Совсем нет|2 - Скорее нет|3 - Да|10 - Абсолютно",
    "1.とても不満|2.不満|3.満足",
]


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("spell", [str, str.upper, unaccented])
def test_a_scale_is_ordered_however_it_is_typed(scale, spell):
    order = tuple(spell(scale).split("|"))
    assert suggested_order(sorted(order)) == order


@pytest.mark.parametrize("none", ["No sabe", "9 NS/NC", "Weiß nicht", "Ne sait pas", "Não sei"])
def test_no_answer_has_no_rank(none):
    assert suggested_order(["2 B", none, "1 A"]) == ("1 A", "2 B")


@pytest.mark.parametrize("values", ["Norte|Sur|Este", "Alta Verapaz|Lima|Quito", "Rot|Gut Aiderbichl|Blau", "Sí|No"])
def test_other_words_have_no_order(values):
    assert suggested_order(values.split("|")) == ()


def test_every_language_has_every_entry():
    assert {frozenset(words) for words in vocabularies().values()} == {frozenset(vocabularies()["en"])}
