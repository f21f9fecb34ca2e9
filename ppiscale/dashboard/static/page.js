// Links and forms marked `data-swap` fetch their page and replace only the elements marked `data-part`,
// so that the 3D viewers live on. Everything also works as plain links and forms.

const drafts = new Map();
let latest = 0;

export async function fetchText(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The dashboard does not answer. Is it still running?");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(parse(text).getElementById("problem")?.textContent ?? response.statusText);
  return { text, url: response.url };
}

function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

async function swap(url, options) {
  const turn = ++latest;
  const toast = document.getElementById("toast");
  try {
    const answer = await fetchText(url, options);
    if (options) drafts.delete(document.querySelector("[data-draft]").dataset.draft);
    if (turn !== latest) return;
    const page = parse(answer.text);
    for (const part of document.querySelectorAll("[data-part]")) replace(part, page.getElementById(part.id));
    history.replaceState(null, "", answer.url);
    toast.hidden = true;
    restoreTyping();
    if (options) document.getElementById("next")?.focus({ preventScroll: true });
    document.dispatchEvent(new Event("swapped"));
  } catch (error) {
    toast.textContent = error.message;
    toast.hidden = false;
  }
}

function replace(part, fresh) {
  const scrolled = part.querySelector("[data-keep-scroll]")?.scrollTop;
  part.replaceChildren(...(fresh?.childNodes ?? []));
  if (scrolled) part.querySelector("[data-keep-scroll]").scrollTop = scrolled;
}

function restoreTyping() {
  const form = document.getElementById("review");
  if (!form) return;
  form.note.value = drafts.get(form.note.dataset.draft) ?? "";
  form.reviewer.value = localStorage.getItem("reviewer") ?? "";
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-swap]") ?? event.target.closest("[data-row-link]")?.querySelector("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  swap(link.getAttribute("href"));
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-swap]")) return;
  event.preventDefault();
  const fields = new URLSearchParams(new FormData(form, event.submitter));
  if (form.method === "get") return swap(`${location.pathname}?${fields}`);
  form.inert = true; // a double click must not decide twice
  await swap(form.action, { method: "POST", body: fields });
  form.inert = false;
});

document.addEventListener("input", ({ target }) => {
  if (target.dataset.draft) drafts.set(target.dataset.draft, target.value);
  if (target.name === "reviewer") localStorage.setItem("reviewer", target.value);
  for (const twin of target.closest(".slider")?.querySelectorAll("input") ?? []) {
    if (twin !== target) twin.value = target.value;
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-submit-on-change]") && target.type !== "search") target.form.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) document.getElementById("run")?.click();
});

restoreTyping();
