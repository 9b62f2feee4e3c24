// Selecting many changes, and moving between them. Every page works without this.
"use strict";

const boxesIn = (area) => [...area.querySelectorAll('input[form="bulk"]')];
const selectors = [...document.querySelectorAll("input.all")];
const areaOf = (selector) => selector.closest(".batch") ?? document;

function showSelection() {
  for (const selector of selectors) {
    const boxes = boxesIn(areaOf(selector));
    selector.checked = boxes.length > 0 && boxes.every((box) => box.checked);
    selector.indeterminate = !selector.checked && boxes.some((box) => box.checked);
  }
  const count = boxesIn(document).filter((box) => box.checked).length;
  const label = document.getElementById("selected");
  if (label) label.textContent = count ? `${count} selected` : "Select all";
  for (const button of document.querySelectorAll("#bulk button[name]")) button.disabled = !count;
}

for (const selector of selectors) {
  selector.hidden = false;
  selector.addEventListener("change", () => {
    for (const box of boxesIn(areaOf(selector))) box.checked = selector.checked;
  });
}
document.addEventListener("change", showSelection);
window.addEventListener("pageshow", showSelection);
showSelection();

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const cards = [...document.querySelectorAll("article[tabindex]")];
  const card = event.target.closest("article[tabindex]");
  const step = { j: 1, k: -1 }[event.key];
  if (step) cards[card ? cards.indexOf(card) + step : 0]?.focus();
  if (event.key === "x" && card) boxesIn(card)[0]?.click();
});

for (const time of document.querySelectorAll("time")) {
  const date = new Date(time.dateTime);
  time.title = time.textContent;
  if (!isNaN(date)) time.textContent = date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
