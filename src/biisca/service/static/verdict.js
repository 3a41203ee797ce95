// Drawing a result. Users' text only ever enters the page through textContent.

import { byId } from "./api.js";

const NO_REPLY = "Type a reply, or try an example.";
const REMARKS = {
  empty: NO_REPLY,
  not_english: "The reply does not look like English, the only language that the model reads.",
  marked: "The author said so, with /s or #sarcasm. Take the mark away to see what the model thinks.",
  truncated: "The reply is long, so only part of it was read.",
};

// Never rounded up to the threshold, nor to certainty.
function percent(probability) {
  return `${Math.min(Math.max(Math.round(probability * 100), 1), probability < 0.5 ? 49 : 99)}%`;
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const wasRead = (word) => word.effect !== null;

function wordRow(title, words, field) {
  // Attention has no unit, so each map is scaled to its own largest score.
  const scale = field === "highlight" ? 1 : Math.max(...words.map((word) => Math.abs(word[field] ?? 0))) || 1;
  const row = element("dd", "");
  words.forEach((word, index) => {
    if (wasRead(word)) {
      const span = element("span", word.text, `word ${word[field] < 0 ? "negative" : "positive"}`);
      span.style.setProperty("--strength", (Math.abs(word[field]) / scale).toFixed(3));
      span.title = field === "highlight" ? `${word.effect.toFixed(2)} log odds` : word[field].toPrecision(2);
      row.append(span, " ");
    } else if (index === 0 || wasRead(words[index - 1])) {
      row.append(Object.assign(element("span", "[…]", "word unread"), { title: "not read" }), " ");
    }
  });
  return [element("dt", title), row];
}

function showReasons({ context, reply }) {
  const texts = [
    { title: "Comment", mapTitle: "Reply on comment", words: context },
    { title: "Reply", mapTitle: "Comment on reply", words: reply },
  ].filter((text) => text.words.some(wasRead));
  byId("highlights").replaceChildren(...texts.flatMap((text) => wordRow(text.title, text.words, "highlight")));
  byId("maps").replaceChildren(
    ...texts.flatMap((text) => ["forward", "backward"].flatMap((way) => wordRow(`${text.mapTitle}, ${way}`, text.words, way))),
  );
  // The same in words, for those who cannot see the colours.
  const pushing = [...reply, ...context].filter((word) => word.highlight > 0).sort((a, b) => b.highlight - a.highlight);
  const strongest = pushing.slice(0, 3).map((word) => `“${word.text}”`);
  byId("strongest").textContent = strongest.length ? `Most towards sarcastic: ${strongest.join(", ")}` : "";
  byId("reasons").hidden = byId("attention").hidden = texts.length === 0;
}

function showHeadline(kind, verdict, remark, probability = null, probabilityText = "") {
  byId("result").className = `card ${kind}`;
  byId("verdict").textContent = verdict;
  byId("remark").textContent = remark;
  byId("probability").textContent = probabilityText;
  byId("bar").style.width = `${(probability ?? 0) * 100}%`;
  byId("reasons").hidden = byId("attention").hidden = true;
}

export function showNothing() {
  showHeadline("", "No reply yet", NO_REPLY);
}

export function showFailure(message) {
  showHeadline("failed", "No verdict", message);
}

export function showResult({ probability, is_sarcastic: isSarcastic, status, explanation }) {
  if (probability === null) return showHeadline("", "No verdict", REMARKS[status]);
  const alone = explanation.probability_without_context;
  const remarks = [alone !== null && `Without the comment: ${percent(alone)}.`, REMARKS[status]];
  showHeadline(
    isSarcastic ? "sarcastic" : "sincere",
    isSarcastic ? "Sarcastic" : "Not sarcastic",
    remarks.filter(Boolean).join(" "),
    probability,
    status === "marked" ? "" : `${percent(probability)} chance of sarcasm`,
  );
  showReasons(explanation);
}
