// The list of utterances. What it shows is in the address, so that links and Back work.
const PAGE = 10, WORST = "worst", FIRST_TOPIC = data.items.worse ? "worse" : WORST;
const controls = { topic: byId("topic"), system: byId("system"), search: byId("search") };
let matches = [], makeCard;

function linesOf(excerpt, system) {
  return [excerpt.reference, ...excerpt.lines.filter((line) => system === "" || line.system === Number(system))];
}

function itemsOf({ topic, system }, search) {
  // A search from the opening list looks through every excerpt in the file.
  const isWide = search.pattern && topic === FIRST_TOPIC;
  const others = isWide ? data.excerpts.map((_, excerpt) => ({ excerpt, pointed: [] })) : [];
  const isForOne = system !== "" && data.topics[topic].bySystem;
  const own = data.items[topic].filter((item) => !isForOne || item.system === Number(system));
  const seen = new Set();
  return [...own, ...others].filter((item) => {
    const excerpt = data.excerpts[item.excerpt], lines = linesOf(excerpt, system);
    return lines.length > 1 && search.finds(excerpt, lines) && !seen.has(excerpt) && seen.add(excerpt);
  });
}

// Cards that are there stay as they are, with their open panels.
function showMore() {
  const shown = byId("list").children.length, cards = matches.slice(shown, shown + PAGE).map(makeCard);
  byId("list").append(...cards);
  byId("more").hidden = shown + PAGE >= matches.length;
  return cards[0];
}

function render(state) {
  const search = new Search(state.search), { command } = data.topics[state.topic];
  matches = itemsOf(state, search);
  makeCard = ({ excerpt, pointed }) => {
    const shown = data.excerpts[excerpt];
    return card(shown, linesOf(shown, state.system), pointed, search, state.topic === "times");
  };
  player.pause();
  byId("list").replaceChildren();
  showMore();
  byId("found").textContent = `${matches.length} ${matches.length === 1 ? "excerpt" : "excerpts"}`;
  byId("command").hidden = !command;
  byId("command").lastElementChild.textContent = command;
}

function stateInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const topic = Object.hasOwn(data.topics, given.get("topic")) ? given.get("topic") : FIRST_TOPIC;
  const system = Object.hasOwn(data.systems, given.get("system")) ? given.get("system") : "";
  return { topic, system, search: given.get("search") ?? "" };
}

function followAddress() {
  const state = stateInAddress();
  const offered = Object.entries(data.topics).filter(([name, { listed }]) => listed || name === state.topic);
  controls.topic.replaceChildren(...offered.map(([name, { title }]) => new Option(title, name)));
  for (const [name, control] of Object.entries(controls)) control.value = state[name];
  render(state);
  if (!location.hash.startsWith("#topic=")) return;
  byId("utterances").scrollIntoView();
  byId("utterances").firstElementChild.focus({ preventScroll: true });
}

function followControls() {
  const state = Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, control.value]));
  const address = `#${new URLSearchParams(state)}`;
  // All the keystrokes of a search are one step back.
  history[location.hash.startsWith("#topic=") ? "replaceState" : "pushState"](null, "", address);
  render(state);
}

controls.topic.onchange = controls.system.onchange = controls.search.oninput = followControls;
byId("more").onclick = () => showMore().focus({ preventScroll: true });
// A link to the list that is already in the address changes nothing, and must still lead there.
addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && followAddress());
addEventListener("hashchange", followAddress);
followAddress();
