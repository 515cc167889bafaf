"""Looking at the characters and words on either side of a position."""

from unicodedata import category

FIRST_HAN = "\u2e80"
# Longer than any word in the tables, so that looking around a number takes constant time.
_LONGEST_WORD = 16


def is_letter(character: str) -> bool:
    """A letter or a combining mark of a script that writes spaces between words."""
    if character < "\x80":
        return character.isalpha()
    return character < FIRST_HAN and character != "º" and category(character)[0] in "LM"


def is_digit(character: str) -> bool:
    return "0" <= character <= "9"


def in_word(text: str, index: int) -> bool:
    """Whether a letter or a digit stands at `index`."""
    return 0 <= index < len(text) and ("0" <= text[index] <= "9" or is_letter(text[index]))


def word_start(text: str, floor: int, index: int) -> int:
    while index > floor and is_letter(text[index - 1]):
        index -= 1
    return index


def word_end(text: str, index: int) -> int:
    """The end of the word of letters and digits that goes on at `index`, with its 's."""
    while in_word(text, index):
        index += 1
    return index + 2 if text[index : index + 2] in ("'s", "'S") and not in_word(text, index + 2) else index


def letters_at(text: str, index: int) -> str:
    end, limit = index, min(len(text), index + _LONGEST_WORD)
    while end < limit and is_letter(text[end]):
        end += 1
    return text[index:end]


def after_space(text: str, index: int) -> int:
    return index + 1 if text[index : index + 1] == " " else index


def before_space(text: str, floor: int, index: int) -> int:
    return index - 1 if index > floor and text[index - 1] == " " else index


def digit_follows(text: str, index: int) -> bool:
    at = after_space(text, index)
    return is_digit(text[at : at + 1])


def han_at(text: str, index: int) -> str:
    """Up to three Han characters from `index` on, whatever spaces stand between them."""
    return text[index : index + 6].replace(" ", "")[:3] if text[index : index + 1] >= FIRST_HAN else ""
