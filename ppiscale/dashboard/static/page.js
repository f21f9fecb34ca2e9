// What every page does, by the attributes of its elements. Links and forms also work without it.

import { abandonSwaps, ask, download, notice, parse, save, swap, warn } from "./swap.js";

const complain = (error) => warn(error.message);

function settle() {
  for (const field of document.querySelectorAll("[data-draft]")) field.value = sessionStorage.getItem(field.dataset.draft) ?? "";
  for (const field of document.querySelectorAll("[name=reviewer]")) field.value = localStorage.getItem("reviewer") ?? "";
  document.querySelectorAll(".tabs [aria-current], .scroll .chosen").forEach(reveal);
  document.querySelectorAll("[data-load]").forEach(load);
}

// Scrolls the element's own box, and never the page.
function reveal(element) {
  const box = element.closest(".tabs, .scroll");
  const [inner, outer] = [element, box].map((each) => each.getBoundingClientRect());
  const covered = box.querySelector("thead")?.offsetHeight ?? 0;
  if (box.matches(".tabs") && (inner.left < outer.left || inner.right > outer.right)) {
    box.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  } else if (inner.top < outer.top + covered || inner.bottom > outer.bottom) {
    box.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}

async function load(box) {
  try {
    box.replaceChildren(...parse(await (await ask(box.dataset.load)).text()).body.childNodes);
  } catch (error) {
    box.replaceChildren(notice(error.message));
  }
}

async function decide(form, fields) {
  const draft = form.querySelector("[data-draft]");
  form.inert = true;
  try {
    await ask(form.action, { method: "POST", body: fields });
    if (draft) sessionStorage.removeItem(draft.dataset.draft);
    await swap(location.href);
    document.getElementById("next").focus({ preventScroll: true });
  } catch (error) {
    if (error.status === 409) await swap(location.href).catch(complain);
    complain(error);
  }
  form.inert = false;
}

// The second click of a double click would hit whatever the first has put in its place.
document.addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button, .button")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}, { capture: true });

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]") ?? event.target.closest("[data-row-link]")?.querySelector("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const url = link.getAttribute("href");
  if (!link.matches("[data-swap], [data-download]")) return abandonSwaps();
  event.preventDefault();
  (link.matches("[data-swap]") ? swap(url) : download(url)).catch(complain);
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!form.matches("[data-swap]")) return;
  event.preventDefault();
  const fields = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  if (submitter?.name) fields.set(submitter.name, submitter.value);
  if (form.method === "post") return decide(form, fields);

  const url = `${submitter?.getAttribute("formaction") ?? location.pathname}?${fields}`;
  if (submitter?.matches("[data-large]")) return save(url);
  if (submitter?.matches("[data-download]")) return download(url).catch(complain);
  if (submitter?.matches("[data-leave]")) {
    abandonSwaps();
    return location.assign(url);
  }
  // Old results must not stand beside values that were refused.
  swap(url, { push: form.matches("[data-push]") }).catch((error) => {
    document.getElementById(form.dataset.swap).replaceChildren(notice(error.message));
  });
});

document.addEventListener("input", ({ target }) => {
  if (target.dataset.draft) sessionStorage.setItem(target.dataset.draft, target.value);
  if (target.name === "reviewer") localStorage.setItem("reviewer", target.value);
  for (const twin of target.closest(".slider")?.querySelectorAll("input") ?? []) {
    if (twin !== target) twin.value = target.value.replace(",", ".").replace("−", "-");
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-submit-on-change]")) target.form.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") return target.blur?.();
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("textarea, select, input:not([type=checkbox], [type=range])")) return;
  if (key === "j" || key === "k") {
    const rows = [...document.querySelectorAll("[data-step]")];
    return rows[Math.max(0, rows.indexOf(target) + (key === "j" ? 1 : -1))]?.focus();
  }
  const element = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  // A key that is held down, or pressed while a decision is on its way, must not decide again or leave.
  if (!element || event.repeat || document.querySelector("form[inert]")) return;
  event.preventDefault();
  element.matches("input, textarea") ? element.focus() : element.click();
});

document.addEventListener("swapped", settle);
settle();
