"""Integer ids for pieces of text, forms and tokens, so that each distinct one is normalized once."""

from collections.abc import Callable
from functools import cached_property
from itertools import accumulate, chain, count, filterfalse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.support.arrays import Array, to_numpy
from asreval.text.common_pieces import CommonPieces
from asreval.text.cutting import ROW_END_BYTES, Cut
from asreval.text.flags import Flag
from asreval.text.forms import Form, Kind, Span
from asreval.text.growing import GrowingColumns
from asreval.text.language import Language
from asreval.text.normalizer import Normalizer
from asreval.text.pieces import AFTER_A_WORD, WORD_FLAGS, piece_flags, plain_words, word_flags
from asreval.text.profiles import Profile
from asreval.text.tokens import ROW_END, Tokens

EMPTY_PIECE = 0
NOT_ONE = 0  # in the column `only`, which holds the form of a piece or the token of a form where there is just one
_MANY_WORDS = 100
ANY_CUE = 1 << 62  # every form offers this bit

Phrase = tuple[str, ...]


class _Forms(dict[int, Form]):
    """By id. Most plain words never need their form, so it is made when it is first asked for."""

    def __init__(self, make: Callable[[int], Form]) -> None:
        self._make = make

    def __missing__(self, number: int) -> Form:
        form = self[number] = self._make(number)
        return form


class Lexicon:
    def __init__(self, profile: Profile, family: str = "") -> None:
        self.normalizer = Normalizer(profile, family)
        self._language = self.normalizer.language
        self._reads_numbers = "numbers" in profile.steps
        self.pieces = GrowingColumns(first=np.int32, count=np.int32, only=np.int32, flags=np.int32)
        self.spans = GrowingColumns(form=np.int32, start=np.int32, end=np.int32)  # bytes from the piece's start
        self.forms = GrowingColumns(
            first=np.int32, count=np.int32, only=np.int32, kind=np.int8, soft=bool, wants=np.int64, offers=np.int64
        )
        self.form_tokens = GrowingColumns(token=np.int32)
        self.tokens = Tokens(self._language.stands_alone)
        self.has_readings = False
        self.form_by_id = _Forms(self._plain_form)
        self._plain_form_ids: dict[str, int] = {}
        self._piece_ids: dict[bytes, int] = {}
        self._stretch_ids: dict[Language, dict[bytes, int]] = {member: {} for member in self._language.members}
        self._common = CommonPieces()
        fillers = (*profile.fillers, *self._language.filler_phrases)
        self.filler_phrases = [phrase for filler in fillers if (phrase := self._phrase(filler))]
        self.equivalents = self._equivalents(profile)
        self.longest_phrase = 2 * max(map(len, self.equivalents), default=0)  # with room for dropped fillers
        self._phrase_tokens = {token for phrase in self.equivalents for token in phrase}
        # The first cues are the frequent ones and have a bit each; the rest share.
        self._cue_bits = {
            token: 1 << (index if index < 48 else 48 + index % 14)
            for index, token in enumerate(dict.fromkeys(self._language.cue_words()))
        }
        self.form_by_id.update({0: Form(()), ROW_END: Form((), Kind.ROW_END)})
        self.form_tokens.append((ROW_END,))
        self.spans.append((ROW_END, 0, 0))
        for size in (0, 1):
            self.forms.append((0, size, ROW_END * size, Kind.ROW_END * size, False, 0, ANY_CUE))
            self.pieces.append((0, size, ROW_END * size, 0))
        self._piece_count, self._span_count, self._form_count, self._form_token_count = 2, 1, 2, 1

    def __len__(self) -> int:
        return self._span_count + self._piece_count

    @cached_property
    def settled_pairs(self) -> Array:
        """The two forms of each word that keeps its ambiguous character, as sorted keys."""
        pairs = [
            [self.form_id(self.normalizer.word(character)) for character in word] for word in self._language.settled
        ]
        return np.sort([first << 32 | second for first, second in pairs])

    @cached_property
    def respelled_pairs(self) -> tuple[Array, Array]:
        """The two forms of each word that has another spelling, as sorted keys, and the forms that also read so."""
        pairs = {}
        for word, other in self._language.other_spellings.items():
            forms = [self.normalizer.word(character) for character in word]
            pairs[self.form_id(forms[0]) << 32 | self.form_id(forms[1])] = [
                self.form_id(form if form.tokens == (token,) else form.variant(others=(*form.others, (token,))))
                for form, token in zip(forms, other, strict=True)
            ]
        return np.array(sorted(pairs)), np.array([pairs[key] for key in sorted(pairs)])

    def _phrase(self, text: str) -> Phrase:
        return tuple(token for form, _, _ in self.normalizer.read(text) for token in form.tokens)

    def _equivalents(self, profile: Profile) -> dict[Phrase, list[Phrase]]:
        equivalents: dict[Phrase, list[Phrase]] = {}
        for group in profile.equivalences:
            phrases = [phrase for text in group if (phrase := self._phrase(text))]
            for phrase in phrases:
                equivalents.setdefault(phrase, []).extend(other for other in phrases if other != phrase)
        return equivalents

    def read_pieces(self, text: Cut) -> tuple[Array, int]:
        """The ids of words and Han characters, each read by itself, and the flags that any of them has."""
        if text.which is None:
            ids = distinct = self._ids_of(text.distinct.to_pylist())
        else:
            distinct = self._common.ids(text.distinct, self._ids_of_distinct)
            ids = distinct.take(text.which)
        return ids, int(np.bitwise_or.reduce(self.pieces["flags"].take(distinct)))

    def _ids_of_distinct(self, pieces: pa.Array) -> Array:
        """Pieces that differ only in what the profile ignores are read once, and plain words in bulk.

        This halves the time to score LibriSpeech's test set, where most of the work is meeting new words.
        """
        steps, text = self.normalizer.steps, pieces.view(pa.string())
        bare = pc.ascii_rtrim(text, " ")
        if "punctuation" in steps:
            words = pc.ascii_rtrim(text, AFTER_A_WORD + " ")
            bare = pc.if_else(pc.ascii_is_alpha(words), words, bare)
        distinct = (
            (pc.ascii_lower(bare) if "case" in steps and self._language.lowers_ascii else bare)
            .view(pa.binary())
            .dictionary_encode()
        )
        texts = distinct.dictionary.to_pylist()
        if len(texts) >= _MANY_WORDS:
            self._add_plain_words(plain_words(self.normalizer, filterfalse(self._piece_ids.__contains__, texts)))
        return self._ids_of(texts).take(to_numpy(distinct.indices, np.int32))

    def _add_plain_words(self, words: list[str]) -> None:
        """What `_add_piece` would do for each, all at once. Words that have a token already are left to it."""
        words = [word for word in words if word not in self.tokens.ids and word not in self._phrase_tokens]
        size, steps = len(words), np.arange(len(words))
        self._piece_ids.update(zip(map(str.encode, words), count(self._piece_count)))
        self._plain_form_ids.update(zip(words, count(self._form_count)))
        forms, tokens = self._form_count + steps, len(self.tokens.words) + steps
        self.pieces.extend(size, self._span_count + steps, 1, forms, WORD_FLAGS)
        self.spans.extend(size, forms, 0, np.fromiter(map(len, words), np.int32, size))
        self.forms.extend(size, self._form_token_count + steps, 1, tokens, Kind.WORD, False, 0, ANY_CUE)
        self.form_tokens.extend(size, tokens)
        self.tokens.add_new(words)
        self._piece_count += size
        self._span_count += size
        self._form_count += size
        self._form_token_count += size

    def _plain_form(self, number: int) -> Form:
        return self.normalizer.word(self.tokens.words[self.forms["only"][number]])

    def _ids_of(self, pieces: list[bytes]) -> Array:
        known = self._piece_ids.get
        return np.array([known(piece) or self._add_piece(piece) for piece in pieces], np.int32)

    def stretch_ids(self, stretches: list[bytes], language: Language) -> list[int]:
        """The ids of runs of pieces, each run read together."""
        known = self._stretch_ids[language]

        def add(stretch: bytes) -> int:
            text = stretch.decode()
            piece = known[stretch] = self._store(text, self.normalizer.read(text, language), 0)
            return piece

        return [known.get(stretch) or add(stretch) for stretch in stretches]

    def _add_piece(self, piece: bytes) -> int:
        if piece.startswith(ROW_END_BYTES):
            return ROW_END
        text = piece.decode()
        written = text.rstrip(AFTER_A_WORD + " " if "punctuation" in self.normalizer.steps else " ")
        word = self.normalizer.fold(written)
        is_word = word.isalpha() and (word.isascii() or not any(map(self._language.stands_alone, word)))
        flags = word_flags(self.normalizer, word) if is_word else piece_flags(self.normalizer, text)
        if is_word or (len(word) == 1 and flags & Flag.ALONE):
            spans = [(self.normalizer.word(word), 0, len(written))]
        else:  # digits are always read again with their neighbours
            spans = [] if flags & Flag.DIGIT else self.normalizer.read(text, in_context=False)
        for form, start, end in spans:
            if (form.kind or form.others) and self._language.doubts(form, text[start:end]):
                flags |= Flag.DOUBTED_WORD
        number = self._piece_ids[piece] = self._store(text, spans, flags)
        return number

    def _store(self, text: str, spans: list[Span], flags: int) -> int:
        only = self.form_id(spans[0][0]) if len(spans) == 1 else NOT_ONE
        self.pieces.append((self._span_count, len(spans), only, flags))
        self._span_count += len(spans)
        self._piece_count += 1
        in_bytes = range(len(text) + 1) if text.isascii() else [0, *accumulate(map(len, map(str.encode, text)))]
        for form, start, end in spans:
            self.spans.append((form.id if form.id >= 0 else self.form_id(form), in_bytes[start], in_bytes[end]))
        return self._piece_count - 1

    def form_id(self, form: Form) -> int:
        if form.id >= 0:
            return form.id
        tokens = form.tokens
        if len(tokens) == 1 and tokens[0] in self._plain_form_ids and self.normalizer.word(tokens[0]) is form:
            form.id = self._plain_form_ids[tokens[0]]
            return form.id
        form.id = self._form_count
        self._form_count += 1
        self.form_by_id[form.id] = form
        offers = ANY_CUE
        first = self._form_token_count
        self._form_token_count += len(tokens)
        known = self.tokens.ids.get
        for token in tokens:
            self.form_tokens.append((known(token) or self.tokens.id(token),))
        for token in chain(tokens, *form.others) if tokens else ():
            offers |= self._cue_bits.get(token, 0)
        wants = self._wants(form) if form.kind or form.others or self._phrase_tokens else 0
        self.has_readings |= bool(wants)
        # A hit on a soft form is no proof of where the two sides correspond.
        form.is_numeral = self._reads_numbers and any(map(self._language.is_numeral, tokens))
        soft = bool(wants) or len(tokens) != 1 or (self._reads_numbers and self._language.is_part_of_numbers(*tokens))
        only = self.tokens.ids[tokens[0]] if len(tokens) == 1 else NOT_ONE
        self.forms.append((first, len(tokens), only, form.kind, soft, wants, offers))
        return form.id

    def _wants(self, form: Form) -> int:
        """Bits for the tokens that the other side must offer for a second look at this form to be of use."""
        if form.kind in (Kind.NUMBER, Kind.ALTERNATIVES, Kind.UNCLEAR) or self._phrase_tokens.intersection(form.tokens):
            return ANY_CUE
        wants = 0
        for reading in form.others:
            is_reshaped = len(form.tokens) not in (0, len(reading))
            is_silent_sign = not form.tokens and form.kind == Kind.WORD and not form.hyphenated
            may_join = is_silent_sign and "".join(reading).isascii()  # the . of dotcom
            wants |= ANY_CUE if is_reshaped or may_join else self._cue_bits.get(form.cue(reading), ANY_CUE)
        return wants
