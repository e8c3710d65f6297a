// The bar for acting on many memories works without this, which adds its count and its All button.

const bar = document.getElementById("bulk");
const boxes = () => [...document.querySelectorAll("[form=bulk]")];

function count() {
  const ticked = boxes().filter((box) => box.checked);
  bar.querySelector("output").value = `${new Set(ticked.map((box) => box.value)).size} selected`;
}

if (bar) document.addEventListener("change", count);
bar?.querySelector("[data-tick-all]").addEventListener("click", () => {
  for (const box of boxes()) box.checked = true;
  count();
});
