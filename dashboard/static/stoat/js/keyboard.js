// Shortcuts. A link, button or field takes one with data-key; j and k walk the [data-row] links.

let prefix = "";

function step(by) {
  const rows = [...document.querySelectorAll("[data-row]")].filter((row) => row.getClientRects().length);
  const from = rows.indexOf(document.activeElement);
  const next = from + by < 0 ? document.querySelector("input[type=search]") : rows[from + by];
  next?.focus();
}

function whileTyping(event) {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) target.form?.querySelector("[data-default]")?.click();
  if (target.type === "search" && key === "ArrowDown") {
    event.preventDefault();
    step(1);
  }
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target.matches("input, textarea, select")) return whileTyping(event);
  if (event.ctrlKey || event.metaKey || event.altKey || key === "Shift") return;
  const keys = prefix + key;
  prefix = keys === "g" ? "g " : "";
  const by = { j: 1, k: -1, ...(target.matches("[data-row]") && { ArrowDown: 1, ArrowUp: -1 }) }[keys];
  // The last one, so that a page's own shortcut wins over the frame's.
  const control = [...document.querySelectorAll("[data-key]")].findLast((one) => one.dataset.key === keys);
  if (by || control) event.preventDefault();
  if (by) step(by);
  else if (control?.matches("input")) control.select();
  else control?.click();
});
