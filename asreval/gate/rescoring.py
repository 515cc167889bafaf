"""Scoring a baseline's stored hypotheses again, against a later run's references and by that run's rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Indel

from asreval.gate.changes import split_at_spaces
from asreval.gate.pairs import LABELS, TIME_SUMS, Pairs, blanked, counts, differ, has, only_own_are_timed, with_columns
from asreval.metrics.batch import score_batch
from asreval.metrics.columns import KEY
from asreval.metrics.plan import UTTERANCES, ScoringPlan
from asreval.metrics.slicing import Coded
from asreval.support.arrays import Array, null_unless, offsets_of, one_chunk, to_arrow, to_numpy
from asreval.text import alternatives

_SEGMENT = ("recording", "speaker", "start", "end")
_KEPT = (*KEY, *LABELS, "duration", "audio", "audio_offset", "missing")  # scoring has no say in these
_ALTERNATIVES = r"\{ ((?:[^{}]* )?/ (?:[^{}]* )?)\}"


@dataclass(frozen=True)
class Rescoring:
    plan: ScoringPlan  # the later run's rules
    rules_differ: bool

    @property
    def columns(self) -> tuple[str, ...]:
        """What it needs of `utterances`, beyond what every comparison does."""
        return "ref", "hyp", "hyp_times", *(*_SEGMENT, "hyp_spoken") * self.plan.speakers

    def __call__(self, pairs: Pairs) -> Pairs:
        edited = differ(pairs.own, pairs.base, "ref", "lang", "ref_times", *_SEGMENT * self.plan.speakers)
        untimeable = only_own_are_timed(pairs)
        own, base = blanked(pairs.own, untimeable, TIME_SUMS), pairs.base
        stale = edited | self.rules_differ
        if self.plan.speakers:  # a recording's speakers are paired as a whole
            recordings = Coded.of(one_chunk(base["recording"])).codes
            stale = np.isin(recordings, recordings[stale])
        if stale.any():
            again = self._scored_again(*(side.filter(to_arrow(stale)) for side in (own, base)))
            own, base = _spliced(own, stale, again[0]), _spliced(base, stale, again[1])
        kept = ~_is_other_speech(pairs, base)
        return Pairs(own.filter(to_arrow(kept)), base.filter(to_arrow(kept)), edited[kept], untimeable[kept])

    def _scored_again(self, own: pa.Table, base: pa.Table) -> tuple[pa.Table, pa.Table]:
        """The later run's hypotheses go the same way, so that whatever storing loses is lost to both alike."""
        is_present, is_timed = has(own, "ref"), has(own, "ref_times") & has(base, "ref_times")
        references = with_columns(_either(is_present, own, base), {name: own[name] for name in KEY})
        new_own, new_base = (self._scored(references, side, is_timed) for side in (own, base))
        # Times are stored by token, and no longer tell which tokens shared a word. So sums that still hold are kept.
        has_moved = differ(base, new_base, "ref_norm", "hyp_norm", "hits") | differ(own, new_own, "hits")
        is_retimed = is_timed & (has_moved | differ(own, base, "ref_times"))
        own_again, base_again = (
            with_columns(new, _columns(_either(is_retimed, new, old), TIME_SUMS))
            for new, old in ((new_own, own), (new_base, base))
        )
        return _either(is_present, own_again, own), base_again

    def _scored(self, references: pa.Table, side: pa.Table, is_timed: Array) -> pa.Table:
        """`side`, with its hypotheses scored against these references."""
        places = to_arrow(np.arange(len(side))).cast(pa.string())
        manifest = _columns(references, ("dataset", "system", "lang", *_SEGMENT * self.plan.speakers))
        may_hedge = self.plan.profile.name == "none"  # only sclite's rules let a hypothesis offer alternatives
        hyp = _marked(side["hyp"]) if may_hedge else side["hyp"]
        manifest |= {"utt_id": places, "ref": _marked(references["ref"]), "hyp": hyp}
        if is_timed.any():
            manifest |= {"ref_words": _words(references, "ref", is_timed), "hyp_words": _words(side, "hyp", is_timed)}
        if self.plan.speakers:
            manifest["spoken"] = side["hyp_spoken"]
        rows = pa.table(manifest)
        rows = rows.sort_by([(key, "ascending") for key in self.plan.together]) if self.plan.together else rows
        plan = replace(self.plan, timed=bool(is_timed.any()))
        found = (part for batch in rows.combine_chunks().to_batches() for part in score_batch(plan, batch))
        scored = pa.concat_tables([UTTERANCES.empty_table(), *(table for name, table in found if name == "utterances")])
        scored = scored.take(pc.index_in(places, one_chunk(scored["utt_id"])))
        return with_columns(side, _columns(scored, [name for name in side.column_names if name not in _KEPT]))


def _is_other_speech(stored: Pairs, base_again: pa.Table) -> Array:
    """Where an id has passed to another utterance, the baseline's hypothesis is wrong through no fault of its own.

    Such a row has lost most of its reference's words, and the baseline fits the new ones worse.
    """
    own, base = stored.own, stored.base
    suspect = (
        differ(own, base, "ref") & differ(own, base, "hyp") & (counts(base_again, "errors") > counts(base, "errors"))
    )
    new, old = (side["ref_norm"].filter(to_arrow(suspect)).to_pylist() for side in (own, base))
    suspect[suspect] = [Indel.normalized_similarity(a.split(), b.split()) < 0.5 for a, b in zip(new, old, strict=True)]
    return suspect


def _columns(rows: pa.Table, names: Sequence[str]) -> dict[str, pa.ChunkedArray]:
    return {name: rows[name] for name in names}


def _either(where: Array, rows: pa.Table, others: pa.Table) -> pa.Table:
    return _spliced(others, where, rows.filter(to_arrow(where)))


def _spliced(rows: pa.Table, where: Array, replacements: pa.Table) -> pa.Table:
    places = np.where(where, len(rows) + where.cumsum() - 1, np.arange(len(rows)))
    return pa.concat_tables([rows, replacements]).take(to_arrow(places))


def _marked(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """`utterances` shows alternatives in NIST's notation; scoring takes them as markers."""
    texts = pc.replace_substring_regex(texts, _ALTERNATIVES, rf"{alternatives.BEGIN} \1{alternatives.END}")
    slash = f"({alternatives.BEGIN}[^{alternatives.END}]* )/ "
    while pc.any(pc.match_substring_regex(texts, slash)).as_py():
        texts = pc.replace_substring_regex(texts, slash, rf"\1{alternatives.OR} ")
    return texts


def _words(rows: pa.Table, side: str, is_timed: Array) -> pa.Array:
    """The stored tokens as words with times in seconds."""
    tokens, times = (
        split_at_spaces(null_unless(is_timed, one_chunk(rows[f"{side}_{kind}"]))) for kind in ("norm", "times")
    )
    seconds = to_numpy(times.flatten().cast(pa.float64()), np.float64) / 1000
    edges = [to_arrow(values, values >= 0) for values in (seconds[::2], seconds[1::2])]
    words = pa.StructArray.from_arrays([tokens.flatten(), *edges], ["word", "start", "end"])
    offsets = offsets_of(to_numpy(tokens.value_lengths(), np.int32)).astype(np.int32)
    return pa.ListArray.from_arrays(to_arrow(offsets), words, mask=to_arrow(~is_timed))
