// The gene table: searching, sorting, paging and taking it away.

const PAGE = 25;
const [ANALYSED, UNKNOWN] = [0, 1];
const table = { column: 1, sign: 1, page: 0 };
const placeOf = new Map(data.names.map((name, place) => [name.toLowerCase(), place]));
const nameOf = (row) => row[0].toLowerCase();

function newName(word) {
  const place = placeOf.get(word.toLowerCase());
  const pair = data.cases[chosen().case].renamed.find(([old]) => old === place);
  return pair && data.names[pair[1]];
}

// Say why the chosen model's table has no such gene.
function absence(name) {
  const { fates, reasons, otherwise } = data.cases[chosen().case];
  const fate = fates[placeOf.get(name.toLowerCase())] ?? UNKNOWN;
  if (fate === UNKNOWN) return otherwise;
  if (fate !== ANALYSED) return `left out of the analysis: ${reasons[fate]}`;
  if (chosen().genes.length < chosen().total) {
    return "analysed, but not among the genes that this page has room for; see tables/gene_weights.xlsx";
  }
  return "analysed, but not used by this model";
}

// One word finds every name that contains it. A list finds only its own names.
function search(query) {
  const present = new Set(chosen().genes.map(nameOf));
  const whole = query.trim();
  const isOneName = placeOf.has(whole.toLowerCase());
  const asked = isOneName ? [whole] : words(query);
  const exact = new Set();
  const remarks = new Map();
  for (const word of asked) {
    const renamed = present.has(word.toLowerCase()) ? undefined : newName(word);
    const name = renamed ?? word;
    exact.add(name.toLowerCase());
    const said = renamed ? [`renamed to ${renamed}`] : [];
    if (!present.has(name.toLowerCase())) said.push(absence(name));
    const remark = said.join(", and ");
    if (remark) remarks.set(remark, [...(remarks.get(remark) ?? []), word]);
  }
  const part = asked.length === 1 ? asked[0].toLowerCase() : null;
  return {
    wanted: (name) => !asked.length || exact.has(name.toLowerCase()) || (part !== null && name.toLowerCase().includes(part)),
    remarks: [...remarks].map(([remark, names]) => `${names.join(", ")}: ${remark}.`),
  };
}

function compare(first, second) {
  const [a, b] = [first[table.column], second[table.column]];
  if (a === null || b === null) return (a === null) - (b === null);
  return table.sign * (typeof a === "string" ? a.localeCompare(b) : a - b);
}

function listedGenes() {
  const { wanted } = search(byId("gene-search").value);
  return chosen().genes.filter((row) => wanted(row[0])).sort(compare);
}

function describeRange(start, listed) {
  const { genes, total } = chosen();
  const end = Math.min(start + PAGE, listed);
  const range = listed ? `Genes ${count(start + 1)} to ${count(end)} of ${count(listed)}` : "No gene";
  if (genes.length === total) return range;
  return `${range} (this page has the top ${count(genes.length)} of ${count(total)})`;
}

function drawGenes(changes = {}) {
  Object.assign(table, { page: 0 }, changes);
  const rows = listedGenes();
  const start = table.page * PAGE;
  const isEmpty = data.columns.map((_, index) => chosen().genes.every((row) => row[index] === null));
  const body = byId("gene-table").tBodies[0];
  body.replaceChildren();
  for (const row of rows.slice(start, start + PAGE)) {
    const line = body.insertRow();
    data.columns.forEach((column, index) => {
      Object.assign(line.insertCell(), { textContent: formatted(row[index], column), hidden: isEmpty[index] });
    });
  }
  all("#gene-table th").forEach((cell, index) => {
    const order = table.sign > 0 ? "ascending" : "descending";
    if (data.columns[index].key === "t") cell.firstChild.textContent = chosen().statistic;
    Object.assign(cell, { ariaSort: index === table.column ? order : null, hidden: isEmpty[index] });
  });
  const { remarks } = search(byId("gene-search").value);
  byId("gene-absences").replaceChildren(...remarks.map((remark) => element("li", remark)));
  byId("gene-count").textContent = describeRange(start, rows.length);
  byId("copied").textContent = "";
  byId("previous").disabled = table.page === 0;
  byId("next").disabled = start + PAGE >= rows.length;
}

// As in netsvm's own tables, text that a spreadsheet would run gets an apostrophe.
function asCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^'*(?![+-]?[\d.]*$)[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function genesAsText() {
  const rows = [data.columns.map(({ key }) => key), ...listedGenes()];
  return rows.map((row) => `${row.map(asCell).join("\t")}\n`).join("");
}

all("#gene-table th").forEach((cell, column) => {
  cell.replaceChildren(element("button", cell.textContent));
  cell.onclick = () => drawGenes({ column, sign: column === table.column ? -table.sign : 1 });
});
byId("gene-search").oninput = () => drawGenes();
byId("previous").onclick = () => drawGenes({ page: table.page - 1 });
byId("next").onclick = () => drawGenes({ page: table.page + 1 });
byId("download").onclick = () => {
  const name = Object.values(chosen().scope).filter(Boolean).join(".");
  download(`genes.${name}.tsv`, genesAsText(), "text/tab-separated-values");
};
byId("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(genesAsText());
    byId("copied").textContent = `Copied ${count(listedGenes().length)} rows.`;
  } catch {
    byId("copied").textContent = "This browser allows no copying here. Use Download.";
  }
};
