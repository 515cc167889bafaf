// Whole words, in any case. Scripts that are written without spaces match anywhere, as someone would type them.
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const LETTER = String.raw`[[\p{L}\p{M}\p{N}]--${UNSPACED}]`;

class Search {
  constructor(query) {
    const is = (kind, character = "") => new RegExp(kind, "v").test(character);
    const characters = [...query.trim().replace(/\s+/g, " ")];
    const body = characters.map((character, index) => {
      const mayBeSpaced = index && (is(UNSPACED, character) || is(UNSPACED, characters[index - 1]));
      return (mayBeSpaced ? " ?" : "") + character.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&");
    });
    const before = is(LETTER, characters[0]) ? `(?<!${LETTER})` : "";
    const after = is(LETTER, characters.at(-1)) ? `(?!${LETTER})` : "";
    this.pattern = body.length ? new RegExp(before + body.join("") + after, "giv") : null;
  }

  spans(text) {
    if (!this.pattern) return [];
    return [...text.matchAll(this.pattern)].map((match) => [match.index, match.index + match[0].length]);
  }

  // The text as nodes, with its matches marked.
  marked(text, spans = this.spans(text)) {
    const cuts = [0, ...spans.flat()];
    const pieces = cuts.map((cut, index) => text.slice(cut, cuts[index + 1]));
    return pieces.map((piece, index) => (index % 2 ? element("mark", "", piece) : piece));
  }

  // The same for each token of a line, since a phrase runs across tokens and gaps.
  markedTokens(tokens) {
    const spans = this.spans(spoken(tokens));
    let next = 0;
    return tokens.map((token) => {
      if (!token) return [];
      const at = next;
      next += token.length + 1;
      const own = spans.map(([start, end]) => [Math.max(start - at, 0), Math.min(end - at, token.length)]);
      return this.marked(token, own.filter(([start, end]) => start < end));
    });
  }

  finds(excerpt, lines) {
    const textsOf = ({ tokens, written, flags = [], turns = [] }) => [spoken(tokens), written, ...flags, ...turns];
    const texts = lines.flatMap(textsOf);
    return !this.pattern || [excerpt.id, ...excerpt.facts, ...texts].some((text) => text.search(this.pattern) >= 0);
  }
}

const spoken = (tokens) => tokens.filter(Boolean).join(" ");
