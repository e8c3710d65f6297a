// Small behaviours that any page gets by an attribute.

const MESSAGE_SECONDS = 6;
let toastTimer;

export function toast(text) {
  const box = document.getElementById("toast");
  box.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.textContent = ""), MESSAGE_SECONDS * 1000);
}

async function copy(code) {
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    toast("Copied.");
  } catch {
    toast("Selected: copy it with your keyboard."); // browsers keep the clipboard from plain HTTP pages
  }
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  if (target.closest("[data-copy]")) copy(target.closest(".command").querySelector("code"));
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
});

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus(null));

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("htmx:sendError", () => toast("The server did not answer. Try again."));
document.addEventListener("htmx:responseError", ({ detail }) => {
  const { status } = detail.xhr;
  if (![401, 403].includes(status)) return toast(`The server answered ${status}.`);
  // A reload leads to signing in, but would lose what is being typed. Sending the form keeps it.
  if (detail.elt.closest("form[method=post]")) toast("Your sign-in has ended. Send the form, and your text is kept.");
  else location.reload();
});
