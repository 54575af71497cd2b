"use strict";
// Users' names reach the page through textContent only.
const byId = (id) => document.getElementById(id);
const views = JSON.parse(byId("views").textContent);
const [GENE, WEIGHT, SCORE, RANK, DEGREE, FREQUENCY, T, LAST] = [0, 1, 2, 3, 4, 5, 6, 7];
const digits = (value) => value.toPrecision(3);
const show = (value, format) => (value === null ? "–" : format(value));

// The gene table

const PAGE = 25;
const columns = [
  ["Gene", GENE, String],
  ["Rank", RANK, String],
  ["Score", SCORE, digits],
  ["Weight", WEIGHT, digits],
  ["Degree", DEGREE, String],
  ["Frequency", FREQUENCY, (value) => value.toFixed(2)],
  ["t", T, (value) => value.toFixed(1)],
  ["Own direction", T, (value) => (value > 0 ? "▲ up" : value < 0 ? "▼ down" : "–")],
  ["Rank without network", LAST, String],
];
const state = { view: views[0], column: 1, sign: 1, page: 0 };

function matches(query) {
  const words = query.toLowerCase().split(/[\s,;]+/).filter(Boolean);
  return (name) => !words.length || words.some((word) => name.toLowerCase().includes(word));
}

function compare(first, second) {
  const [a, b] = [first, second].map((row) => row[columns[state.column][1]]);
  if (a === null || b === null) return (a === null) - (b === null);
  return state.sign * (typeof a === "string" ? a.localeCompare(b) : a - b);
}

function drawGenes() {
  const { genes, total } = state.view;
  const wanted = matches(byId("gene-search").value);
  const rows = genes.filter((row) => wanted(row[GENE])).sort(compare);
  const start = state.page * PAGE;
  const body = byId("gene-table").tBodies[0];
  body.replaceChildren();
  for (const row of rows.slice(start, start + PAGE)) {
    const line = body.insertRow();
    for (const [, index, format] of columns) line.insertCell().textContent = show(row[index], format);
  }
  const cut = genes.length < total ? ` (the top ${genes.length} of ${total}; all are in tables/gene_weights.tsv)` : "";
  const range = rows.length ? `${start + 1} to ${Math.min(start + PAGE, rows.length)} of ${rows.length}` : "No gene";
  byId("gene-count").textContent = range + cut;
  byId("previous").disabled = state.page === 0;
  byId("next").disabled = start + PAGE >= rows.length;
  [...byId("gene-table").tHead.rows[0].cells].forEach((cell, column) => {
    cell.ariaSort = column !== state.column ? null : state.sign > 0 ? "ascending" : "descending";
  });
}

function update(changes) {
  Object.assign(state, { page: 0 }, changes);
  drawGenes();
}

columns.forEach(([title], column) => {
  const button = document.createElement("button");
  button.textContent = title;
  const cell = document.createElement("th");
  cell.append(button);
  cell.onclick = () => update({ column, sign: column === state.column ? -state.sign : 1 });
  byId("gene-table").tHead.rows[0].append(cell);
});
byId("gene-search").oninput = () => update({});
byId("previous").onclick = () => update({ page: state.page - 1 });
byId("next").onclick = () => update({ page: state.page + 1 });

// The network pictures

function describe(node, nodes) {
  const names = neighbours(node).map((row) => nodes[row][GENE]);
  const facts = node[SCORE] === null
    ? "not in the model"
    : `rank ${node[RANK]}, score ${digits(node[SCORE])}\nown t ${node[T].toFixed(1)}, degree ${node[DEGREE]}`;
  return `${node[GENE]}\n${facts}\nNeighbours here: ${names.join(", ") || "none"}`;
}

const neighbours = (node) => node[LAST].split(" ").filter(Boolean).map(Number);

function makeInteractive(figure) {
  const svg = figure.querySelector("svg");
  const nodes = JSON.parse(figure.dataset.nodes);
  const boxes = nodes.map((_, row) => svg.querySelector(`[id="gene-${row}"]`));
  const box = svg.viewBox.baseVal;
  const whole = { width: box.width, height: box.height };
  const move = (x, y) => {
    box.x = Math.min(Math.max(x, 0), whole.width - box.width);
    box.y = Math.min(Math.max(y, 0), whole.height - box.height);
  };
  const zoom = (factor, across = 0.5, down = 0.5) => {
    const share = Math.min(Math.max((factor * box.width) / whole.width, 0.15), 1);
    const [x, y] = [box.x + across * box.width, box.y + down * box.height];
    Object.assign(box, { width: share * whole.width, height: share * whole.height });
    move(x - across * box.width, y - down * box.height);
  };
  svg.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // A plain wheel must still scroll the page.
    event.preventDefault();
    const area = svg.getBoundingClientRect();
    zoom(event.deltaY > 0 ? 1.2 : 1 / 1.2, (event.clientX - area.left) / area.width, (event.clientY - area.top) / area.height);
  };
  svg.onpointermove = (event) => {
    const scale = box.width / svg.clientWidth;
    if (event.buttons) move(box.x - scale * event.movementX, box.y - scale * event.movementY);
  };
  boxes.forEach((element, row) => {
    const point = (on, event) => {
      for (const near of [row, ...neighbours(nodes[row])]) boxes[near].classList.toggle("near", on);
      Object.assign(byId("tooltip"), { hidden: !on, textContent: describe(nodes[row], nodes) });
      const left = Math.min(event.clientX + 14, innerWidth - 350);
      Object.assign(byId("tooltip").style, { left: `${left}px`, top: `${event.clientY + 16}px` });
    };
    element.onpointerenter = (event) => point(true, event);
    element.onpointerleave = (event) => point(false, event);
  });
  const find = (wanted) => boxes.filter((element, row) => element.classList.toggle("found", wanted(nodes[row][GENE]))).length;
  return { figure, zoom, find };
}

const pictures = [...document.querySelectorAll("figure.network")].map(makeInteractive);
const shownPictures = () => pictures.filter(({ figure }) => !figure.closest("[hidden]"));

function findInPictures() {
  const query = byId("network-search").value.trim();
  const counts = shownPictures().map(({ find }) => find(query ? matches(query) : () => false));
  byId("network-found").textContent = query ? `Found: ${counts.join(" and ")}` : "Ctrl and the wheel zoom; drag to move.";
}

for (const button of document.querySelectorAll("[data-zoom]")) {
  button.onclick = () => shownPictures().forEach(({ zoom }) => zoom(Number(button.dataset.zoom)));
}

// The menu

function choose() {
  const view = views[byId("view").value];
  for (const block of document.querySelectorAll(".block")) {
    block.hidden = Object.entries(JSON.parse(block.dataset.scope)).some(([key, value]) => view.scope[key] !== value);
  }
  for (const note of document.querySelectorAll(".empty")) {
    note.hidden = Boolean(note.parentNode.querySelector(".block:not([hidden])"));
  }
  const gradient = view.gradient ? " This model is not linear: its weights are mean gradients." : "";
  byId("gene-note").textContent = `Positive values mean: ${view.positive}.${gradient}`;
  update({ view });
  if (byId("network-search")) findInPictures();
}

byId("network-search")?.addEventListener("input", findInPictures);
byId("view").onchange = choose;
choose();
