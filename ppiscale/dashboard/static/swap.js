// Fetches a page and replaces only its elements marked `data-part`, so that typing and the 3D viewers live on.

const toast = document.getElementById("toast");
let latest = 0;
let pressed = null;
let shownAddress = address();

function address() {
  return location.pathname + location.search;
}

export function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

export function warn(words) {
  toast.textContent = words ?? "";
  toast.hidden = !words;
}

export function notice(words) {
  return Object.assign(document.createElement("pre"), { id: "problem", className: "notice", textContent: words });
}

// Like fetch, but any failure is an Error with the words that the server chose.
export async function ask(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The dashboard does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const text = await response.text();
  const isPage = response.headers.get("Content-Type")?.startsWith("text/html");
  const words = (isPage ? parse(text).getElementById("problem")?.textContent : text) || response.statusText;
  const advice = response.status === 401 ? " Reload the page to enter it: what you have typed is kept." : "";
  throw Object.assign(new Error(words + advice), { status: response.status });
}

export async function download(url, options) {
  const response = await ask(url, options);
  const name = response.headers.get("Content-Disposition").match(/filename="?([^";]+)/)[1];
  const href = URL.createObjectURL(await response.blob());
  save(href, name);
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function save(href, name = "") {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

export function record(url, { push = false, state = null } = {}) {
  history[push ? "pushState" : "replaceState"](state, "", url);
  shownAddress = address();
}

// A swap that is overtaken by a later one, or by leaving the page, changes nothing.
export function abandonSwaps() {
  latest++;
}

export async function swap(url, { push = false, ...options } = {}) {
  const turn = ++latest;
  const answer = await ask(url, options).then(
    async (response) => ({ page: parse(await response.text()), url: response.url }),
    (error) => ({ error }),
  );
  await pressed; // replacing an element under the pointer would lose its click
  if (turn !== latest) return;
  if (answer.error) throw answer.error;
  for (const part of document.querySelectorAll("[data-part]")) replace(part, answer.page.getElementById(part.id));
  record(answer.url, { push: push && answer.url !== location.href });
  warn(null);
  document.dispatchEvent(new Event("swapped"));
}

function replace(part, fresh) {
  const { scrollTop = 0, scrollLeft = 0 } = part.querySelector("[data-keep-scroll]") ?? {};
  part.replaceChildren(...(fresh?.childNodes ?? []));
  part.querySelector("[data-keep-scroll]")?.scrollTo(scrollLeft, scrollTop);
}

document.addEventListener("pointerdown", ({ target }) => {
  if (!target.closest("[data-part] :is(a, button)")) return;
  pressed = new Promise((released) => {
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => setTimeout(released, 50), { once: true });
  });
});

// Back and Forward load their address afresh, so that the controls and the results always agree.
addEventListener("popstate", () => address() === shownAddress || location.reload());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
