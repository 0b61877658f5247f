import { call, model } from "./client.js";
import { byId, element, marked } from "./elements.js";

const MOST_BYTES = 10_000_000;
const PAGE_ROWS = 50;
const BATCH_ROWS = 200;
const BATCH_CHARACTERS = 200_000;
const LONGEST_POST = 1_000_000;

let file, labels;
let rows = [];
let shown = [];
let reading = new AbortController();
let hasUnsavedLabels = false;

const threshold = () => byId("threshold").valueAsNumber;
const say = (message) => (byId("file-status").textContent = message);

// As the detector does it: a post in an unsupported language is never called clean.
function suggestedLabel({ verdict: { score, status, probabilities } }) {
  if (score === null) return "";
  if (score < threshold()) return status === "ok" ? labels[0] : "";
  return labels.slice(1).reduce((best, label) => (probabilities[label] > probabilities[best] ? label : best));
}

const labelOf = (row) => row.chosen ?? suggestedLabel(row);
const isFlagged = (row) => !["", labels[0]].includes(labelOf(row));

async function open(chosen) {
  if (!chosen || (hasUnsavedLabels && !confirm("Discard the labels that you have not downloaded?"))) return;
  file = chosen;
  reading.abort();
  const { signal } = (reading = new AbortController());
  try {
    if (file.size > MOST_BYTES) throw new Error("This page takes files of up to 10 MB; use tactful score for more.");
    say(`Reading ${file.name}…`);
    const query = new URLSearchParams([["name", file.name], ...new FormData(byId("file-form"))]);
    const table = await call(`page/file?${query}`, file, signal);
    const scored = await score(table, signal);
    const { labels: own, thresholds } = await model;
    [rows, labels, hasUnsavedLabels] = [scored, own, false];
    const usual = rows.map((row) => thresholds[row.verdict.language]).filter(Boolean).sort();
    byId("threshold").value = usual[usual.length >> 1] ?? 0.5;
    byId("review").hidden = false;
    say(table.note ? `${file.name}: ${table.note}` : file.name);
    arrange();
  } catch (error) {
    if (signal.aborted) return;
    say(error.message);
    byId("file-options").open = true;
  }
}

async function score({ texts, ids, lines, malformed }, signal) {
  const verdicts = [];
  while (verdicts.length < texts.length) {
    const batch = [];
    for (let size = 0; size < BATCH_CHARACTERS && batch.length < BATCH_ROWS; ) {
      const place = verdicts.length + batch.length;
      if (place === texts.length) break;
      batch.push(texts[place]?.slice(0, LONGEST_POST + 1) ?? null);
      size += batch.at(-1)?.length ?? 0;
    }
    // With spans for every row, since the threshold can be moved.
    const { results } = await call("v1/score", JSON.stringify({ texts: batch, spans: true, threshold: 0 }), signal);
    verdicts.push(...results);
    say(`Scored ${verdicts.length} of ${texts.length} rows…`);
  }
  return verdicts.map((verdict, place) => ({
    text: texts[place] ?? "",
    id: ids?.[place],
    line: lines[place],
    verdict: malformed[place] ? { ...verdict, status: "malformed" } : verdict,
  }));
}

function item(row) {
  const { score, status, spans } = row.verdict;
  const choices = labels.map((label) => {
    const button = element("button", { type: "button", value: label }, label);
    button.onclick = () => {
      row.chosen = row.chosen === label ? undefined : label;
      hasUnsavedLabels = true;
      refresh();
    };
    return button;
  });
  const facts = [`row ${row.line}`, ...(status === "ok" ? [] : [status.replaceAll("_", " ")])].join(" · ");
  row.item = element(
    "li",
    {},
    element("span", { className: "score" }, score?.toFixed(2) ?? "–"),
    element("p", { className: "post", dir: "auto" }, marked(row.text, spans)),
    element("span", { className: "quiet" }, facts),
    element("span", { className: "choices", role: "group", ariaLabel: `Label of row ${row.line}` }, ...choices),
  );
  return row.item;
}

function arrange() {
  const rank = {
    score: ({ verdict }) => -(verdict.score ?? -1),
    doubt: ({ verdict }) => Math.abs((verdict.score ?? 3) - threshold()),
    file: () => 0,
  }[byId("order").value];
  shown = rows.toSorted((first, second) => rank(first) - rank(second));
  byId("rows").replaceChildren();
  showMore();
}

function showMore() {
  const count = byId("rows").children.length;
  byId("rows").append(...shown.slice(count, count + PAGE_ROWS).map(item));
  byId("more").hidden = count + PAGE_ROWS >= shown.length;
  refresh();
  return shown[count]?.item;
}

function refresh() {
  for (const row of shown.slice(0, byId("rows").children.length)) {
    row.item.classList.toggle("flagged", isFlagged(row));
    row.item.classList.toggle("chosen", row.chosen !== undefined);
    for (const button of row.item.querySelectorAll("button")) button.ariaPressed = button.value === labelOf(row);
  }
  const chosen = rows.filter((row) => row.chosen !== undefined).length;
  byId("threshold-shown").value = threshold().toFixed(2);
  byId("counts").textContent = `${rows.filter(isFlagged).length} of ${rows.length} flagged, ${chosen} chosen by you`;
  byId("download-reviewed").disabled = !chosen;
}

function download(kept) {
  const lines = kept.map((row) => {
    const { id, text, chosen } = row;
    return `${JSON.stringify({ id, text, label: labelOf(row) || null, reviewed: chosen !== undefined })}\n`;
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  element("a", { href, download: "labels.jsonl" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  hasUnsavedLabels = false;
}

byId("file").onchange = ({ target }) => open(target.files[0]);
byId("file-form").onsubmit = (event) => (event.preventDefault(), open(file));
byId("threshold").oninput = refresh;
byId("threshold").onchange = () => byId("order").value === "doubt" && arrange();
byId("order").onchange = arrange;
byId("more").onclick = () => showMore().querySelector("button").focus();
byId("download").onclick = () => download(rows);
byId("download-reviewed").onclick = () => download(rows.filter((row) => row.chosen !== undefined));
addEventListener("beforeunload", (event) => hasUnsavedLabels && event.preventDefault());
// Anywhere on the page, since the browser would else leave it to show the file.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (name === "drop") open(event.dataTransfer.files[0]);
  });
}
