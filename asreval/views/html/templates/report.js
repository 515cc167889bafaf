"use strict";
// Lays out and searches the worst utterances. Users' text only ever becomes text nodes.
const PAGE = 10, OPEN_LINES = 12, LINE_PX = 22, PX_PER_MS = 0.25, WIDEST_TIMELINE_PX = 60000;
const byId = (id) => document.getElementById(id);
const utterances = JSON.parse(byId("data").textContent);
const ruler = document.createElement("canvas").getContext("2d");
let shown = PAGE, laidOutWidth;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function placed(made, pixels) {
  for (const [name, value] of Object.entries(pixels)) made.style[name] = `${value}px`;
  return made;
}

const nameOf = (line) => element("span", "system" in line ? `system color-${line.system}` : "", line.name);
const names = (lines) => element("div", "column names", ...lines.map(nameOf));

// Wrapped here, not by the browser, so that each part repeats the systems' names.
function alignment(lines, room) {
  const parts = [];
  let used = Infinity;
  lines[0].cells.forEach((_, index) => {
    const cells = lines.map((line) => line.cells[index]);
    const texts = cells.map(([op, token]) => token || (op === "-" ? "" : "__"));
    const width = 6 + Math.max(...texts.map((text) => ruler.measureText(text).width));
    if (used + width > room) {
      parts.push(element("div", "part", names(lines)));
      used = 0;
    }
    used += width;
    const tokens = cells.map(([op], line) => element("span", `token ${op}`, texts[line]));
    parts.at(-1).append(element("div", "column", ...tokens));
  });
  const rest = parts.splice(Math.max(2, Math.floor(OPEN_LINES / lines.length)));
  if (rest.length) parts.push(disclosure("The rest of the alignment", element("div", "", ...rest), false));
  return element("div", lines.length > 3 ? "aligned many" : "aligned", ...parts);
}

function timeline(lines, room) {
  // A word that has one edge is drawn as an instant.
  const words = lines.flatMap((line, lane) =>
    line.cells.filter((cell) => cell.length > 2).map(([op, token, start, end]) => (
      { op, token, lane, start: start < 0 ? end : start, end: Math.max(start, end) })));
  const first = Math.min(...words.map((word) => word.start));
  const length = Math.max(...words.map((word) => word.end)) - first || 1;
  const fitting = Math.min((room - 20) / length, 4 * PX_PER_MS);
  const scale = fitting > 0.6 * PX_PER_MS ? fitting : Math.min(PX_PER_MS, WIDEST_TIMELINE_PX / length);
  const lanes = placed(element("div", "lanes"), { width: length * scale, height: (lines.length + 1) * LINE_PX });
  const step = 500 * Math.ceil(80 / scale / 500);
  for (let time = Math.ceil(first / step) * step; (first + length - time) * scale > 30; time += step) {
    lanes.append(placed(element("span", "tick", `${time / 1000} s`), { left: (time - first) * scale }));
  }
  for (const { op, token, lane, start, end } of words) {
    const box = Object.assign(element("span", `word ${op}`, token), { title: `${token}: ${start} to ${end} ms` });
    lanes.append(placed(box, { left: (start - first) * scale, width: (end - start) * scale, top: (lane + 1) * LINE_PX }));
  }
  return element("div", "aligned timeline", names(lines), element("div", "scroll", lanes));
}

function disclosure(title, content, open) {
  return Object.assign(element("details", "", element("summary", "", title), content), { open });
}

function card({ id, facts, note, lines }, room) {
  const about = [...facts, note].filter(Boolean).map((fact) => element("small", "", fact));
  const counts = lines.slice(1).flatMap((line) => [
    nameOf(line),
    element("span", "note", line.counts, ...line.flags.map((flag) => element("span", "flag", flag))),
  ]);
  const written = lines.flatMap((line) => [nameOf(line), element("span", "", line.text)]);
  const isTimed = lines.some((line) => line.cells.some((cell) => cell.length > 2));
  return element(
    "article", "",
    element("h3", "", id, ...about),
    element("div", "facts", ...counts),
    alignment(lines, room),
    ...(isTimed ? [disclosure("Timeline", timeline(lines, room), true)] : []),
    disclosure("As written", element("div", "facts", ...written), false),
  );
}

// Han tokens are joined, as someone would type them.
const searchable = (text) => text.toLowerCase().replace(/\s+/g, " ").replace(/(?<=\p{sc=Han}) | (?=\p{sc=Han})/gu, "");

function render() {
  const query = searchable(byId("search").value.trim()), order = byId("order").value;
  const found = utterances.filter((entry) => entry.text.includes(query)).sort((a, b) => b[order] - a[order]);
  laidOutWidth = innerWidth;
  const room = byId("list").clientWidth - (innerWidth > 640 ? 140 : 80);
  byId("list").replaceChildren(...found.slice(0, shown).map((entry) => card(entry, room)));
  byId("found").textContent = `${query ? `${found.length} of ` : ""}${utterances.length} utterances`;
  byId("more").hidden = found.length <= shown;
}

for (const entry of utterances) {
  const texts = entry.lines.flatMap((line) => [line.text, line.cells.map((cell) => cell[1]).join(" "), ...line.flags ?? []]);
  entry.text = searchable([entry.id, ...entry.facts, ...texts].join("\0"));
}
ruler.font = `600 14px ${getComputedStyle(document.body).fontFamily}`;
for (const id of ["search", "order"]) byId(id).addEventListener("input", () => { shown = PAGE; render(); });
byId("more").addEventListener("click", () => { shown += 2 * PAGE; render(); });
addEventListener("resize", () => { if (innerWidth !== laidOutWidth) render(); });
render();
