// Judging as the user types, the examples and the key.

import { byId, call, useKey } from "./api.js";
import { limitFiles } from "./files.js";
import { showFailure, showNothing, showResult } from "./verdict.js";

const PAUSE_MILLISECONDS = 150;
const EXAMPLES = {
  "Bad news": ["Your flight is cancelled, and the next one leaves on Thursday.", "Oh wonderful, just what I was hoping for."],
  "Good news": ["We found your suitcase, and it will be with you tonight.", "Oh wonderful, just what I was hoping for."],
  "An argument": ["They should put the fares up again.", "Yeah, because that worked so well the last three times."],
  "Plain advice": ["Which glue holds best on oak?", "Ordinary wood glue is fine if you clamp it overnight."],
};

let timer = null;
let isAsking = false;

const typed = () => JSON.stringify({ items: [{ context: byId("context").value, reply: byId("reply").value }], explain: true });

// One request at a time, and then the newest text: answers cannot overtake each other, or pile up in the queue.
async function judge() {
  if (isAsking) return;
  if (!byId("reply").value.trim()) return showNothing();
  const body = typed();
  isAsking = true;
  byId("result").ariaBusy = "true";
  try {
    const response = await call("v1/score", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    showResult((await response.json()).results[0]);
  } catch (error) {
    showFailure(error.message);
  }
  isAsking = false;
  byId("result").ariaBusy = "false";
  if (body !== typed()) judge();
}

async function describeModel() {
  const info = await (await call("info")).json();
  const share = Number((info.base_rate * 100).toPrecision(2));
  byId("model").textContent = `Model: ${info.model_id}, expecting ${share}% of replies to be sarcastic.`;
  limitFiles(info.max_upload_bytes);
}

for (const [name, [context, reply]] of Object.entries(EXAMPLES)) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: name });
  button.addEventListener("click", () => {
    byId("context").value = context;
    byId("reply").value = reply;
    judge();
  });
  byId("examples").append(button);
}

for (const id of ["context", "reply"]) {
  // Not put off by further typing, so that the verdict keeps up with someone who never pauses.
  byId(id).addEventListener("input", () => {
    timer ??= setTimeout(() => {
      timer = null;
      judge();
    }, PAUSE_MILLISECONDS);
  });
}

byId("key-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  useKey(byId("key").value.trim());
  try {
    await describeModel();
  } catch (error) {
    Object.assign(byId("key-note"), { textContent: error.message, className: "problem" });
    return;
  }
  byId("key-form").hidden = true;
  byId("context").focus();
  judge();
});

judge();
describeModel().catch((error) => showFailure(error.message));
