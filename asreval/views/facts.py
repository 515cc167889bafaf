"""What is said about an utterance, above its alignment."""

from asreval.metrics.flags import FLAGS
from asreval.views.alignment import NO_TIME, Line
from asreval.views.grid import clock, counted
from asreval.views.places import FLAG_LOCATORS, Place
from asreval.views.ranking import Row

FLAG_COLUMNS = (*FLAGS, "missing")


def slices_of(row: Row) -> list[str]:
    pairs = {name: row[name] for name in ("dataset", "lang", "recording", "speaker")} | dict(row["slices"] or ())
    facts = [f"{name}={value}" for name, value in pairs.items() if value]
    if row["start"] is not None and row["end"] is not None:
        facts.append(f"{clock(row['start'])} to {clock(row['end'])}")
    return facts


def counts_of(row: Row) -> str:
    rate = "" if row["wer"] is None else f" ({row['wer']:.1%})"
    edits = [f"{row[name]:,} {name[:3]}" for name in ("substitutions", "deletions", "insertions")]
    if row["mae_ms"] is not None:
        edits.append(f"MAE {row['mae_ms']:,.0f} ms")
    counts = f"{counted(row['errors'], 'error')} in {row['ref_tokens']:,}{rate}: {', '.join(edits)}"
    if row["cp_errors"] is None:
        return counts
    return f"{counts}; {counted(row['cp_errors'], 'cp error')}, {row['speaker_errors']:,} to the wrong speaker"


def flags_of(line: Line) -> list[str]:
    """Each with its place, where it has one."""

    def described(flag: str) -> str:
        place = FLAG_LOCATORS[flag](line) if flag in FLAG_LOCATORS else None
        return flag.replace("_", " ") + (f" of {len(place.tokens):,} tokens {_whereabouts(place)}" if place else "")

    return [described(flag) for flag in FLAG_COLUMNS if line.row[flag]]


def _whereabouts(place: Place) -> str:
    start = place.line.times[place.side][place.tokens[0], 0]
    return f"at token {place.stretch.start + 1:,}" + ("" if start == NO_TIME else f" ({clock(start / 1000)})")
