// The reference and the systems' lines, token under token.
const PADDING = "-", GAP = "__";

function token(line, index, content, listening) {
  const isReference = !("system" in line), op = line.ops[index], start = line.times[index]?.[0] ?? -1;
  const className = isReference || op === PADDING ? "token" : `token ${op}`;
  if (!line.tokens[index]) return element("span", className, op === PADDING ? "" : GAP);
  if (start < 0 || !listening?.audio.url) return element("span", className, ...content);
  // Tab stops at the errors only, which are what one listens to.
  const made = button(className, () => listening.fromWord(start), ...content);
  return Object.assign(made, { title: "Play from here", tabIndex: op === "C" ? -1 : 0 });
}

function alignment(lines, [first, last], search, listening) {
  const contents = lines.map((line) => search.markedTokens(line.tokens));
  const columns = lines[0].tokens.flatMap((_, index) => {
    if (!lines.some((line) => line.tokens[index])) return [];  // an insertion of a system that is not shown
    const tokens = lines.map((line, lane) => token(line, index, contents[lane][index], listening));
    return [element("div", first <= index && index <= last ? "column pointed" : "column", ...tokens)];
  });
  return lanes("aligned", lines.map(nameOf), columns);
}
