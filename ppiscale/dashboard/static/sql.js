// Each query that was run is a step in the history, with its result. What is typed but not yet run is a draft.

import { ask, download, notice, parse, record } from "./swap.js";

const form = document.getElementById("query");
const answer = document.getElementById("answer");
const cancel = document.getElementById("cancel");
const LONGEST_ADDRESS = 8000;
const LARGEST_STATE = 4_000_000; // characters; browsers refuse much more
let ticket = null;

const draftKey = () => `sql ${location.search}`;

function noteEdit() {
  const edited = form.sql.value !== (history.state?.sql ?? form.sql.defaultValue);
  edited ? sessionStorage.setItem(draftKey(), form.sql.value) : sessionStorage.removeItem(draftKey());
  document.getElementById("edited").hidden = !edited || !answer.querySelector("#result");
}

function show(sql, nodes) {
  answer.replaceChildren(...nodes);
  const url = `${location.pathname}?${new URLSearchParams({ sql })}`;
  const html = answer.innerHTML;
  sessionStorage.removeItem(draftKey());
  record(url.length < LONGEST_ADDRESS ? url : `${location.pathname}?long=${Date.now()}`, {
    push: sql !== history.state?.sql,
    state: { sql, html: html.length < LARGEST_STATE ? html : "" },
  });
  noteEdit();
}

function setRunning(newTicket) {
  ticket = newTicket;
  cancel.hidden = !ticket;
  for (const button of form.querySelectorAll("button:not(#cancel)")) button.disabled = Boolean(ticket);
}

function cancelQuery() {
  if (ticket) navigator.sendBeacon(form.dataset.cancel, new URLSearchParams({ ticket }));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (ticket) return;
  const sql = form.sql.value;
  setRunning(crypto.getRandomValues(new Uint32Array(4)).join("-"));
  const options = { method: "POST", body: new URLSearchParams({ sql, ticket }) };
  try {
    if (event.submitter?.name === "csv") {
      options.body.set("csv", "1");
      await download(form.action, options);
    } else {
      show(sql, parse(await (await ask(form.action, options)).text()).getElementById("answer").childNodes);
    }
  } catch (error) {
    error.status === 400 ? show(sql, [notice(error.message)]) : answer.replaceChildren(notice(error.message));
  }
  setRunning(null);
});

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
form.sql.addEventListener("input", noteEdit);
cancel.addEventListener("click", cancelQuery);
addEventListener("pagehide", cancelQuery);

if (history.state) answer.replaceChildren(...parse(history.state.html).body.childNodes);
form.sql.value = sessionStorage.getItem(draftKey()) ?? history.state?.sql ?? form.sql.value;
noteEdit();
