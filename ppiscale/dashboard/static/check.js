// Sends a file as soon as it is chosen or dropped.

import { ask, notice } from "./swap.js";

const form = document.getElementById("upload");
const progress = document.getElementById("progress");

async function check(files) {
  if (form.file.disabled || !files.length) return;
  const [file] = files;
  form.file.disabled = true;
  progress.textContent = `Checking ${file.name}… The first check after an install takes a minute.`;
  try {
    if (files.length > 1) throw new Error("Check one file at a time. `ppiscale run` takes a folder.");
    if (file.size > form.dataset.maxBytes) throw new Error(`${file.name}: ${form.dataset.tooLarge}`);
    const body = new FormData();
    body.set("file", file);
    location.assign((await ask(form.action, { method: "POST", body })).url);
  } catch (error) {
    progress.replaceChildren(notice(error.message));
    form.reset();
  }
  form.file.disabled = false;
}

form.file.addEventListener("change", () => check([...form.file.files]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  check([...event.dataTransfer.files]);
});
