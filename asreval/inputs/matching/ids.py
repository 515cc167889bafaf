"""Give hypotheses the ids of their references, where the formats make that more than a plain join."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.matching import segments
from asreval.inputs.matching.sides import SideTable
from asreval.inputs.readers.source import split_name
from asreval.support.errors import AsrevalError

_NIST = ("trn", "stm", "ctm")


def fit_to_reference(ref_table: pa.Table, hyp_table: pa.Table) -> pa.Table:
    ref, hyp = SideTable(ref_table, "ref"), SideTable(hyp_table, "hyp")
    if ref.format == hyp.format == "lines" and len(ref_table) != len(hyp_table):
        raise AsrevalError(
            f"--format lines pairs by line number, but the reference has {len(ref_table):,} lines "
            f"and the hypothesis has {len(hyp_table):,}"
        )
    if not (ref.is_usable and hyp.is_usable):
        return hyp_table
    is_nist = any(side.format in _NIST or side.has("channel") for side in (ref, hyp))
    has_stems = any(side.notes.get("ids_are_stems") for side in (ref, hyp))
    if not (is_nist or has_stems or ref.is_segments or hyp.is_segments):
        return hyp_table
    is_known = pc.is_in(hyp.ids, ref.ids)
    if pc.all(is_known).as_py():
        return hyp_table
    if ref.is_segments and hyp.ids_are_times:
        return segments.segments_to_segments(ref, hyp)
    if ref.is_segments and not hyp.is_segments and segments.names_recordings(ref, hyp.filter(pc.invert(is_known))):
        return segments.recordings_to_segments(ref, hyp)
    if hyp.ids_are_times:
        hyp = SideTable(segments.whole_recordings(hyp), "hyp")
    if len(ref_table) == len(hyp_table) == 1 and all(side.notes.get("ids_are_stems") for side in (ref, hyp)):
        return hyp.with_ids(ref.ids.to_pylist())
    by_path = not pc.any(is_known).as_py() and (has_stems or "ctm" in (ref.format, hyp.format))
    return hyp.with_ids(_reference_ids(ref, hyp, is_nist, by_path)) if is_nist or by_path else hyp.table


def _reference_ids(ref: SideTable, hyp: SideTable, any_case: bool, by_path: bool) -> list[str]:
    """For each hypothesis, the id of the only reference that it shares a name with, or else its own."""

    def names(side: SideTable) -> Iterator[tuple[str, list[str]]]:
        has_tracks = side.has("channel") and side.has("recording") and not side.is_segments
        tracks = side.tracks() if has_tracks else None
        for row, id in enumerate(side.ids.to_pylist()):
            forms = [id or ""]
            forms += [joint.join(tracks[row]) for joint in "_-"] if tracks else []
            forms += [split_name(forms[0] + ".")[0].rpartition("\\")[2]] if by_path else []
            yield id, [form.casefold() for form in forms] if any_case else forms

    owners: dict[str, set[str]] = {}
    for id, forms in names(ref):
        for form in forms:
            owners.setdefault(form, set()).add(id)
    exact = set(ref.ids.to_pylist())
    ids = []
    for id, forms in names(hyp):
        found = next((owners[form] for form in forms if form in owners), set())
        ids.append(min(found) if len(found) == 1 and id not in exact else id)
    return ids
