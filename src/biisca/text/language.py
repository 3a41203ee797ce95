"""Telling text that is plainly not English. When in doubt, it is English."""

import string
import unicodedata

# Frequent words of other Latin-script languages that English comments hardly use.
_FOREIGN_WORDS = frozenset(
    """
    que qué el los las una unos por para pero como cómo muy más está están esto este esta eso es del al lo su sus
    gracias otra otro vez también porque cuando todo nada tengo tiene hace bien bueno sí ya mi se de la en un
    le les des une est et je tu il nous vous ils elle pas qui dans sur avec mais ce cette c'est j'ai très merci
    encore vraiment du au aux sont ça tout être fait votre mon ne suis quel quelle beaucoup
    der das und ist nicht ich ein eine einen mit auf für auch sich zu dem den wir sie aber noch schon wieder
    sehr danke wie wenn dass nur mal sind wird habe kein keine mein von ja doch ganz
    não uma um os com mais muito você obrigado obrigada isso foi são mas meu minha ao seu tem eu é ótimo
    che di è sono gli della questo questa molto grazie anche ancora più perché ho sei nel proprio davvero
    het een niet ik dat zijn voor maar ook wel weer heel naar dit wat geen bedankt
    och att det är jag inte på för som har og ikke jeg er til av så
    nie się jest że jak ale czy bardzo tak tylko już dziękuję
    bir bu ve için çok değil ama daha gibi ben teşekkürler
    yang dan tidak ini itu saya dengan untuk ada sudah lagi sangat terima kasih
    ang ng mga ako hindi naman ko hai nahi kya bhi aur mein
    și să nu că pentru este foarte không của và là tôi có rất
    """.split()
)
_ENGLISH_WORDS = frozenset(
    """
    the and of to is it that you for this with have are not be but they what my your just like at from
    he she we his her their if or would will can it's i'm don't that's about all one there when how why who
    good great love thanks more get has had been were out up some than then very really well on in i by
    """.split()
)
_PUNCTUATION = string.punctuation + "¿¡«»“”…"


def is_plainly_foreign(text: str, words: list[str]) -> bool:
    """Whether a text, also given as its words, is mostly in another script or another language's small words."""
    if not text.isascii() and _is_in_another_script(words):
        return True
    if _FOREIGN_WORDS.isdisjoint(words):
        return False
    spellings = {word.strip(_PUNCTUATION).lower() for word in words}
    # Past the first word, a capital means a name: Los Angeles, El Paso.
    small_words = [words[0].lower(), *words[1:]]
    foreign = len(_FOREIGN_WORDS.intersection(word.strip(_PUNCTUATION).replace("’", "'") for word in small_words))
    english = len(spellings & _ENGLISH_WORDS)
    # Two small words may be a name or a borrowed phrase, unless they are all there is.
    enough = foreign >= 3 or foreign == len(spellings) == 2
    return enough and foreign > 3 * english and foreign * 4 >= len(spellings)


def _is_in_another_script(words: list[str]) -> bool:
    prose = "".join(word for word in words if not word.startswith(("http", "@")))
    # Normalising turns decorative 𝐛𝐨𝐥𝐝 and ｗｉｄｅ letters back into Latin ones.
    # Only letters go in, as a flood of combining marks would take quadratic time.
    letters = unicodedata.normalize("NFKC", "".join(filter(str.isalpha, prose)))
    other = [letter for letter in letters if letter > "\u036f" and not "\u1d00" <= letter <= "\u1eff"]
    # Faces such as ಠ_ಠ and ¯\_(ツ)_/¯ borrow one letter or two among many signs.
    is_face = (len(set(other)) < 2 and len(other) < len(prose)) or 3 * len(other) < len(prose)
    return not is_face and 2 * len(other) > len(letters)
