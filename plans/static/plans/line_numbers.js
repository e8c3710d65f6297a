// Numbers the lines of the plan editor, and goes to the line that the server refused.

const text = document.querySelector(".numbered textarea");
const gutter = document.querySelector(".numbered .gutter");
let count = 0;

// A mark lasts until lines are added or removed, when it could point at the wrong one.
function number(marked) {
  const lines = text.value.split("\n").length;
  if (lines === count) return;
  count = lines;
  const numbers = Array.from({ length: count }, (_, index) => `${index + 1}\n`);
  if (!marked) return gutter.replaceChildren(numbers.join(""));
  const mark = Object.assign(document.createElement("mark"), { textContent: marked });
  gutter.replaceChildren(numbers.slice(0, marked - 1).join(""), mark, "\n", numbers.slice(marked).join(""));
}

function follow() {
  gutter.style.translate = `0 ${-text.scrollTop}px`;
}

function goTo(line) {
  const lines = text.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, one) => length + one.length + 1, 0);
  const caret = start + lines[line - 1].match(/^ */)[0].length;
  text.setSelectionRange(caret, caret);
  text.focus({ preventScroll: true });
  // The line ends up near the top, which a phone's keyboard does not cover.
  text.scrollTo(0, (line - 4) * parseFloat(getComputedStyle(text).lineHeight));
  text.closest(".field").scrollIntoView({ block: "nearest" });
}

const errorLine = Math.min(Number(gutter.dataset.errorLine), text.value.split("\n").length);
number(errorLine);
if (errorLine) goTo(errorLine);
follow();
text.addEventListener("input", () => number());
text.addEventListener("scroll", follow);
window.addEventListener("pageshow", () => number()); // Back brings the typing back, with no input event
