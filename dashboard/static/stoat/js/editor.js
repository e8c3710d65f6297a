// Asks before a page with unsaved text is left, and keeps that text tied to the version it was typed over.

const form = document.querySelector("[data-editor]");
const version = form.elements.version;
let unsaved = "unsaved" in form.dataset || document.getElementById("draft") !== null;

// After Back the server sends the newest version, and the browser puts the old typing on top of it.
// The history entry outlives the page, so it remembers which version that typing belongs to.
// A reload that brings no typing back is a fresh start, and so is the answer to a save.
const [navigation] = performance.getEntriesByType("navigation");
const isEdited = (field) => field.value !== field.defaultValue;
const mayBeRestored =
  navigation.type === "back_forward" || [...form.querySelectorAll("textarea, [type=text]")].some(isEdited);
let typedOver = mayBeRestored ? history.state?.typedOver : undefined;

function remember() {
  history.replaceState({ ...history.state, typedOver }, "");
}

if (version && typedOver) version.value = typedOver;
remember();

form.addEventListener("input", () => {
  unsaved = true;
  if (typedOver || !version) return;
  typedOver = version.value;
  remember();
});
document.querySelector("main").addEventListener("submit", () => (unsaved = false));
window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
