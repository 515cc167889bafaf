// One excerpt of an utterance.
function labelled(lines, describe) {
  const name = (line) => element("span", "system" in line ? `system color-${line.system}` : "", nameOf(line));
  return element("div", "facts", ...lines.flatMap((line) => [name(line), describe(line)]));
}

function disclosure(title, content, open) {
  return Object.assign(element("details", "", element("summary", "", title), content), { open });
}

function card({ id, facts, audio }, lines, pointed, search, opensTimeline) {
  const marked = (tag, className, text) => element(tag, className, ...search.marked(text));
  const counts = (line) => element(
    "span", "note", line.counts,
    ...line.flags.map((flag) => marked("span", "flag", flag)),
    ...line.turns.map((turn) => marked("span", "turn", turn)),
  );
  const listening = audio && new Listening(audio);
  const made = element(
    "article", "",
    element("h3", "", marked("span", "", id), ...facts.map((fact) => marked("small", "", fact))),
    listening?.controls ?? "",
    labelled(lines.slice(1), counts),
    alignment(lines, pointed, search, listening),
    lines.some((line) => line.times.length) ? disclosure("Timeline", timeline(lines), opensTimeline) : "",
  );
  // A match that only the written text has must not stay folded away.
  const written = labelled(lines, (line) => marked("span", "", line.written));
  made.append(disclosure("As written", written, !made.querySelector("mark") && !!written.querySelector("mark")));
  return Object.assign(made, { tabIndex: -1 });
}
