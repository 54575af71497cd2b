// Users' names reach the page through textContent only.
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const data = JSON.parse(byId("gene-data").textContent);
const chosen = () => data.choices[byId("view").value];
const count = (number) => number.toLocaleString("en");
const words = (text) => text.split(/[\s,;]+/).filter(Boolean);
const columnAt = (key) => data.columns.findIndex((column) => column.key === key);

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function formatted(value, { form, digits }) {
  if (value === null) return "–";
  if (form === "significant") return value.toPrecision(digits);
  if (form === "fixed") return value.toFixed(digits).replace(/^-(?=[0.]*$)/, "");
  return String(value);
}

function download(name, text, type) {
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.click();
}
