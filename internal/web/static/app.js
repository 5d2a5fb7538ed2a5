// What htmx does not do: Enter to send, arrow keys on the map, and uploading a folder.
"use strict";

document.addEventListener("keydown", (event) => {
  if (event.target.id === "say" && event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  const levels = [...document.querySelectorAll(".map a")];
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  const next = step && !event.altKey && levels[levels.indexOf(document.activeElement) + step];
  if (next) {
    event.preventDefault();
    next.focus();
  }
});

const offline = (is) => () => (document.getElementById("offline").hidden = !is);
document.addEventListener("htmx:sendError", offline(true));
document.addEventListener("htmx:afterSwap", offline(false));
document.addEventListener("htmx:afterSettle", () => {
  if (document.activeElement === document.body) document.querySelector("[data-focus]")?.focus();
});

// The scan would skip these, so they are not worth sending.
const skipped = /(^|\/)(\.git|node_modules|\.?venv|site-packages|__pycache__|\.next)(\/|$)/;
const source = /(\.(py|ipynb|[cm]?[jt]sx?|go|jsonc?|ya?ml|md|txt|prompty?|j2|jinja2?|tmpl|hbs|mustache)|\.gitignore|pyvenv\.cfg)$/i;

async function upload(files) {
  const form = document.getElementById("upload");
  const body = new FormData(form);
  body.delete("file");
  for (const [path, file] of files) {
    if (files.length === 1 || (source.test(path) && !skipped.test(path))) body.append("file", file, path);
  }
  // The page that the answer leads to is left for the browser to fetch, since it tells only once why a scan failed.
  const large = body.getAll("file").reduce((sum, file) => sum + file.size, 0) > form.dataset.most;
  const answer = large || (await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => ({})));
  if (large || answer.status === 413) document.getElementById("too-large").hidden = false;
  else location.assign("/");
}

async function walk(entry, files) {
  if (entry.isFile) {
    files.push([entry.fullPath.slice(1), await new Promise((ok, fail) => entry.file(ok, fail))]);
  } else if (!skipped.test(entry.name)) {
    const reader = entry.createReader();
    for (let batch; (batch = await new Promise((ok, fail) => reader.readEntries(ok, fail))).length; ) {
      for (const child of batch) await walk(child, files);
    }
  }
}

document.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  upload([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
  target.value = ""; // or files that were refused would go with the next prompt
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, async (event) => {
    const zone = document.getElementById("drop");
    if (!zone || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", name === "dragover");
    if (name !== "drop") return;
    const files = [];
    for (const entry of [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry())) await walk(entry, files);
    upload(files);
  });
}
