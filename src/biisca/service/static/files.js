// Dropping or choosing a file, and downloading it scored.

import { byId, call } from "./api.js";

const ENDING = /\.([a-z0-9]{1,10}(?:\.(?:gz|bz2|zstd?))?)$/i;
const count = new Intl.NumberFormat("en-GB").format;

let mostBytes = Infinity;
let lastFile = null;
let running = null;

export function limitFiles(bytes) {
  mostBytes = bytes;
  byId("file-limit").textContent = `, up to ${bytes / 1e6} MB`;
}

function say(message, isProblem = false) {
  Object.assign(byId("file-status"), { textContent: message, className: isProblem ? "problem" : "" });
}

async function send(file, signal) {
  if (file.size > mostBytes) throw new Error(`The file is larger than ${mostBytes / 1e6} MB. Use biisca score for it.`);
  // Only the name's ending is sent: the rest is nobody's business.
  const given = [...new FormData(byId("file-form")), ["format", file.name.match(ENDING)?.[1].toLowerCase()]];
  const query = new URLSearchParams(given.filter(([, value]) => value));
  const headers = { "Content-Type": "application/octet-stream" };
  const response = await call(`v1/score-file?${query}`, { method: "POST", headers, body: file, signal });
  return { headers: response.headers, scored: await response.blob() };
}

function offer(file, { headers, scored }) {
  const ending = headers.get("Content-Disposition").match(/(\.\w+)"$/)[1];
  const name = `${file.name.replace(ENDING, "")}-scored${ending}`;
  const link = byId("download");
  URL.revokeObjectURL(link.href);
  Object.assign(link, { href: URL.createObjectURL(scored), download: name, textContent: `Download ${name}`, hidden: false });
  link.click();
  const { rows, scored: judged, flagged, with_context: withContext } = JSON.parse(headers.get("Biisca-Summary"));
  say(`Rows: ${count(rows)}. With a context: ${count(withContext)}. Judged: ${count(judged)}. Sarcastic: ${count(flagged)}.`);
}

async function score(file) {
  if (running) return say("One file at a time: wait for this one, or cancel it.", true);
  lastFile = file;
  running = new AbortController();
  say(`Scoring ${file.name}…`);
  byId("download").hidden = true;
  byId("cancel").hidden = false;
  try {
    offer(file, await send(file, running.signal));
  } catch (error) {
    const wasCancelled = error.name === "AbortError";
    say(wasCancelled ? "Cancelled." : error.message, !wasCancelled);
    byId("file-options").open ||= /column|sheet/i.test(error.message);
  } finally {
    running = null;
    if (document.activeElement === byId("cancel")) byId("choose").focus();
    byId("cancel").hidden = true;
    byId("again").disabled = false;
  }
}

byId("choose").addEventListener("click", () => byId("file").click());
byId("cancel").addEventListener("click", () => running?.abort());
byId("file").addEventListener("change", ({ target }) => {
  if (target.files.length) score(target.files[0]);
  target.value = ""; // so that the same file can be chosen again
});
byId("file-form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (lastFile) score(lastFile);
});

// The whole page takes a drop, or a near miss would make the browser leave it and open the file.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("ready", type === "dragover");
    if (type !== "drop") return;
    byId("file-status").scrollIntoView({ block: "nearest" });
    const { files } = event.dataTransfer;
    if (files.length === 1) score(files[0]);
    else say("Drop one file at a time.", true);
  });
}
