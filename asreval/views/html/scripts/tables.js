// Sorting, paging and the phone's layout, for tables that are whole without them.
const ROWS_SHOWN = 15, FEWEST_SORTED = 4;

function sortBy(table, heading) {
  const sign = heading.ariaSort === "descending" ? 1 : -1;
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const orderOf = (row) => sign * (row.cells[heading.cellIndex]?.dataset.order ?? sign * Infinity);
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort((a, b) => orderOf(a) - orderOf(b) || 0));
}

function makeSortable(table) {
  for (const heading of table.tHead.rows[0].cells) {
    if (!table.querySelector(`td:nth-child(${heading.cellIndex + 1})[data-order]`)) continue;
    heading.append(button("", () => sortBy(table, heading), ...heading.childNodes));
  }
}

function makePaged(table, rows) {
  const toggle = button("show-all", () => {
    toggle.textContent = table.classList.toggle("cut") ? `Show all ${rows.length}` : `Show the first ${ROWS_SHOWN}`;
  });
  table.parentElement.after(toggle);
  toggle.click();
}

function makeStackable(table, rows) {
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  for (const cell of rows.flatMap((row) => [...row.cells].slice(1))) {
    if (cell.colSpan === 1) cell.dataset.heading = headings[cell.cellIndex];
  }
  table.classList.toggle("stacked", headings.length > 2);
}

for (const table of document.querySelectorAll("table")) {
  const rows = [...table.tBodies[0].rows];
  makeStackable(table, rows);
  if (rows.length >= FEWEST_SORTED) makeSortable(table);
  if (rows.length > ROWS_SHOWN && table.matches(".paged")) makePaged(table, rows);
}
