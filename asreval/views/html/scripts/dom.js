// Users' text only ever becomes text nodes and attribute values.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick });
}

function nameOf(line) {
  if (!("system" in line)) return "reference";
  return data.systems[line.system] + (line.earlier ? ", before" : "");
}

// Columns of equal height that wrap, with the names of their lines in the margin.
function lanes(className, names, columns) {
  const made = element("div", `lanes ${className}`, ...columns);
  made.style.setProperty("--letters", Math.max(data.labelWidth, ...names.map((name) => name.length)));
  for (const column of columns) column.dataset.names = names.join("\n");
  return made;
}
