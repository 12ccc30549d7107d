"use strict";
// The page reads in full without this script, which adds filtering, links that unfold, and copying.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const checks = all("details.check");

// Folded figures wait as text in <noscript>, so that hundreds of checks open at once.
function drawFigures(check) {
  for (const waiting of all("noscript", check)) waiting.outerHTML = waiting.textContent;
}

function unfold(check) {
  drawFigures(check);
  check.open = true;
}

for (const check of checks) check.addEventListener("toggle", () => check.open && drawFigures(check));

// Filtering

const bar = document.getElementById("filter");
const searchable = new Map();
const wordsOf = (input) => input.value.toLowerCase().split(/\s+/).filter(Boolean);

function textOf(element) {
  if (!searchable.has(element)) {
    const pieces = [];
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, (node) =>
      node.matches?.("noscript, .figure, .tools") ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT);
    while (walker.nextNode()) pieces.push(walker.currentNode.nodeValue ?? "");
    searchable.set(element, pieces.join(" ").toLowerCase());
  }
  return searchable.get(element);
}

const matches = (element, words) => words.every((word) => textOf(element).includes(word));

function filterChecks() {
  const words = wordsOf(bar.querySelector("input"));
  const verdicts = all("[aria-pressed=true]", bar).map((button) => button.value);
  const filtering = words.length + verdicts.length > 0;
  for (const check of checks) {
    check.hidden = !((!verdicts.length || verdicts.includes(check.dataset.verdict)) && matches(check, words));
  }
  for (const part of all(".part")) part.hidden = !part.querySelector(".check:not([hidden])");
  for (const gallery of all(".gallery")) gallery.hidden = filtering;
  const shown = checks.filter((check) => !check.hidden).length;
  bar.querySelector("output").value = filtering ? `${shown} of ${checks.length} checks` : "";
  if (bar.parentElement.getBoundingClientRect().top < 0) bar.parentElement.scrollIntoView();
}

if (bar) {
  bar.hidden = false;
  bar.querySelector("input").addEventListener("input", filterChecks);
  for (const button of all("[aria-pressed]", bar)) {
    button.addEventListener("click", () => {
      button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") !== "true");
      filterChecks();
    });
  }
  document.getElementById("unfold").addEventListener("click", ({ target }) => {
    const opening = target.textContent === "Unfold all";
    for (const check of checks) {
      if (opening && !check.hidden) drawFigures(check);
      for (const fold of [check, ...all("details", check)]) fold.open = opening && !check.hidden;
    }
    target.textContent = opening ? "Fold all" : "Unfold all";
  });
}

// Links

function follow(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    bar.querySelector("input").value = "";
    for (const button of all("[aria-pressed]", bar)) button.setAttribute("aria-pressed", false);
    filterChecks();
  }
  if (target.matches(".check")) unfold(target);
  target.scrollIntoView();
}

addEventListener("hashchange", () => follow(location.hash));
// Following the link that is already in the address bar changes no hash.
addEventListener("click", ({ target }) => {
  if (target.closest("a")?.hash === location.hash) follow(location.hash);
});

// Copying

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const cellText = (cell) => cell.textContent.replace(/\s+/g, " ").trim().replace(/^−/, "-");
const shownRows = (table) => [...table.rows].filter((row) => !row.hidden).map((row) => [...row.cells]);

function csvCell(cell) {
  let text = cell.title || cellText(cell);
  // A spreadsheet would run such text as a formula, and in many locales it also starts a cell at a semicolon.
  if (!NUMBER.test(text)) text = text.replace(/(^|;)(?=[=+\-@])/g, "$1'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const toCsv = (table) => shownRows(table).map((cells) => cells.map(csvCell).join(",") + "\n").join("");

const LATEX = {
  "\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "[": "{[}", "]": "{]}", "*": "{*}",
  "<": "\\textless{}", ">": "\\textgreater{}", "|": "\\textbar{}", "–": "--", "−": "$-$", "×": "$\\times$",
  "±": "$\\pm$", "≤": "$\\le$", "≥": "$\\ge$", "≈": "$\\approx$", "≠": "$\\ne$", "∞": "$\\infty$", "√": "$\\surd$",
  "→": "$\\to$", "∝": "$\\propto$", "⁻": "$^-$",
};
for (const sign of "&%$#_{}") LATEX[sign] = `\\${sign}`;
for (const pair of ("αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho " +
  "σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega").split(" ")) {
  LATEX[pair[0]] = `$\\${pair.slice(1)}$`;
}
for (let digit = 0; digit < 10; digit++) {
  LATEX["₀₁₂₃₄₅₆₇₈₉"[digit]] = `$_${digit}$`;
  LATEX["⁰¹²³⁴⁵⁶⁷⁸⁹"[digit]] = `$^${digit}$`;
}

function latexCell(cell) {
  const text = cellText(cell);
  const body = NUMBER.test(text)
    ? `$${text.replace(/e\+?(-?)0*(\d+)/i, " \\times 10^{$1$2}")}$`
    : [...text].map((sign) => LATEX[sign] ?? sign).join("");
  if (cell.colSpan > 1) return `\\multicolumn{${cell.colSpan}}{l}{${body}}`;
  return cell.matches(".flag") ? `\\fbox{${body}}` : body;
}

function toLatex(table) {
  const rows = shownRows(table);
  const [head, ...body] = rows.map((cells) => `${cells.map(latexCell).join(" & ")} \\\\`);
  const columns = rows[0].map((cell) => (cell.matches(".n") ? "r" : "l")).join("");
  return [`\\begin{tabular}{${columns}}`, "\\hline", head, "\\hline", ...body, "\\hline", "\\end{tabular}\n"].join("\n");
}

// navigator.clipboard is missing where a CI server shows the report over plain HTTP; the copy event is not.
function copy(text) {
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  }, { once: true });
  return document.execCommand("copy");
}

function addTools(figure) {
  const table = figure.querySelector("table");
  const tools = Object.assign(document.createElement("span"), { className: "tools" });
  for (const [label, convert] of [["Copy CSV", toCsv], ["Copy LaTeX", toLatex]]) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
    button.addEventListener("click", () => {
      button.textContent = copy(convert(table)) ? "Copied" : "Not copied";
      setTimeout(() => (button.textContent = label), 1200);
    });
    tools.append(button);
  }
  if (figure.matches(".long")) {
    const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows" });
    input.setAttribute("aria-label", input.placeholder);
    input.addEventListener("input", () => {
      const words = wordsOf(input);
      for (const row of all("tbody tr", table)) row.hidden = !matches(row, words);
    });
    tools.append(input);
    for (const use of ["scroll", "input"]) figure.addEventListener(use, () => figure.classList.add("whole"), true);
  }
  figure.querySelector("figcaption").append(tools);
}

all("figure.table").forEach(addTools);

// Printing: paper cannot be unfolded or scrolled sideways.

const PRINTED_WIDTH = 880;
let unfoldedForPrint = [];

addEventListener("beforeprint", () => {
  unfoldedForPrint = checks.filter((check) => !check.open && check.dataset.verdict !== "pass");
  unfoldedForPrint.forEach(unfold);
  const tables = all("table").filter((table) => !table.closest("details:not([open])"));
  const widths = tables.map((table) => table.offsetWidth);
  tables.forEach((table, index) => table.style.setProperty("--print-zoom", Math.min(1, PRINTED_WIDTH / widths[index])));
});
addEventListener("afterprint", () => unfoldedForPrint.forEach((check) => (check.open = false)));

follow(location.hash);
