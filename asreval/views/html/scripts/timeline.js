// Words at their times, on tiles that wrap. Tiles in which no word starts or ends are left out.
const TILE_MS = 500;

// A word that has one edge is drawn as an instant.
function timedWords(line) {
  return line.times.flatMap(([start, end], index) => {
    if (start === undefined) return [];
    const op = "system" in line ? line.ops[index] : "";
    return [{ text: line.tokens[index], op, start: start < 0 ? end : start, end: Math.max(start, end) }];
  });
}

function wordBox({ text, op, start, end }, from) {
  const box = Object.assign(element("span", `word ${op}`, text), { title: `${text}: ${start} to ${end} ms` });
  box.style.left = `${(100 * (start - from)) / TILE_MS}%`;
  box.style.width = `${(100 * (end - start)) / TILE_MS}%`;
  return box;
}

function timeline(lines) {
  const words = lines.map(timedWords);
  const tileOf = (time) => Math.floor(time / TILE_MS) * TILE_MS;
  const starts = new Set(words.flat().flatMap((word) => [tileOf(word.start), tileOf(word.end)]));
  const tiles = [...starts].sort((a, b) => a - b).map((from, index) => {
    const isInside = (word) => word.start < from + TILE_MS && word.end >= from;
    const rows = words.map((own) => element("span", "", ...own.filter(isInside).map((word) => wordBox(word, from))));
    const isAfterSkip = index > 0 && !starts.has(from - TILE_MS);
    const tick = element("span", "tick", `${isAfterSkip ? "… " : ""}${from / 1000} s`);
    return element("div", isAfterSkip ? "column skipped" : "column", tick, ...rows);
  });
  return lanes("timeline", ["", ...lines.map(nameOf)], tiles);
}
