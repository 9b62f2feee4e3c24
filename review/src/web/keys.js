// Selecting changes, moving between them, and keeping the place. Every page works without this.
"use strict";

const boxesIn = (area) => [...area.querySelectorAll('input[form="bulk"]')];
const selectors = [...document.querySelectorAll("input.all")];
const areaOf = (selector) => selector.closest(".batch") ?? document;

function showSelection() {
  for (const selector of selectors) {
    const boxes = boxesIn(areaOf(selector));
    selector.hidden = boxes.length === 0;
    selector.checked = boxes.length > 0 && boxes.every((box) => box.checked);
    selector.indeterminate = !selector.checked && boxes.some((box) => box.checked);
  }
  const checked = boxesIn(document).filter((box) => box.checked);
  const count = checked.flatMap((box) => box.value.split(" ")).length;
  const label = document.getElementById("selected");
  if (label) label.textContent = count ? `${count} selected` : "Select this page";
  for (const button of document.querySelectorAll("#bulk button[name]")) button.hidden = !count;
  for (const links of document.querySelectorAll("#bulk .whole")) links.hidden = count > 0;
}

for (const selector of selectors) {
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
  if (event.key === "o" && card) card.querySelector("summary")?.click();
});

for (const time of document.querySelectorAll("time")) {
  const date = new Date(time.dateTime);
  time.title = time.textContent;
  if (!isNaN(date)) time.textContent = date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

for (const button of document.querySelectorAll(".toast .close")) {
  button.hidden = false;
  button.addEventListener("click", () => button.closest(".toast").remove());
}

// An edit that is typed and not yet sent.
const editor = document.querySelector("#decision textarea[name=text]");
const isEdited = () => editor && ("edited" in editor.dataset || editor.value !== editor.defaultValue);
function showEdit() {
  const confirm = document.querySelector("#decision button[value=confirm]");
  if (confirm) confirm.textContent = isEdited() ? "Confirm with my edit" : "Confirm";
}
editor?.addEventListener("input", showEdit);
showEdit();

// One click takes one decision. style.css also holds off clicks just after one.
let isDeciding = false;
window.addEventListener("pageshow", () => (isDeciding = false));
window.addEventListener("beforeunload", (event) => {
  if (isEdited() && !isDeciding) event.preventDefault();
});
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button[name=verdict]")) event.preventDefault();
});
document.addEventListener("submit", (event) => {
  if (event.submitter?.name !== "verdict") return;
  if (isDeciding) return event.preventDefault();
  isDeciding = true;
  // The person may stop the request, and then has to be able to try again.
  setTimeout(() => (isDeciding = false), 5000);
  savePlace(event.target);
});

// After a decision the row, or else the next one, is where the row was, and the same diffs are open.
function savePlace(form) {
  const rows = [...document.querySelectorAll("article[id]")];
  const isInSight = (row) => row.getBoundingClientRect().top > 0;
  const row = form.closest("article[id]") ?? (scrollY > 0 ? rows.find(isInSight) : undefined);
  const at = rows.indexOf(row);
  const nearby = row ? [...rows.slice(at), ...rows.slice(0, at).reverse()] : [];
  const place = {
    path: location.pathname,
    ids: nearby.map((it) => it.id),
    top: row?.getBoundingClientRect().top,
    open: [...document.querySelectorAll("details[id][open]")].map((it) => it.id),
  };
  sessionStorage.setItem("place", JSON.stringify(place));
  // The anchor is for browsers without scripts, and would scroll the page a second time.
  form.elements.back.value = form.elements.back.value.split("#")[0];
}

function restorePlace() {
  const place = JSON.parse(sessionStorage.getItem("place"));
  if (!place || location.pathname === "/review/decide") return;
  sessionStorage.removeItem("place");
  if (place.path !== location.pathname) return;
  for (const id of place.open) document.getElementById(id)?.setAttribute("open", "");
  const row = place.ids.map((id) => document.getElementById(id)).find(Boolean);
  if (!row) return;
  scrollBy(0, row.getBoundingClientRect().top - Math.max(place.top, 0));
  row.focus({ preventScroll: true });
}
restorePlace();
