// The ticks of the Missing page. The tab remembers them, since an address in its history has only those of its time.

import { isShortcut } from "./keys.js";

const form = document.querySelector(".choices");
const boxes = [...form.querySelectorAll(".ticks input")];
const storageKey = `ticks ${location.pathname} ${form.dataset.list}`;
const ticked = new Set(new FormData(form).getAll("pick"));
const checkButton = document.getElementById("check");
const untickLink = document.getElementById("untick");

function recall() {
  try {
    const stored = sessionStorage.getItem(storageKey);
    if (stored === null) return;
    ticked.clear();
    JSON.parse(stored).forEach((hash) => ticked.add(hash));
  } catch {
    // Where the browser refuses storage, the address alone has the ticks.
  }
}

function remember() {
  try {
    sessionStorage.setItem(storageKey, JSON.stringify([...ticked]));
  } catch {
    // As above.
  }
}

function isCheckCurrent() {
  const checked = form.dataset.checked?.split(" ").filter(Boolean);
  return checked?.length === ticked.size && checked.every((hash) => ticked.has(hash));
}

function putInAddress() {
  const address = new URL(location);
  const parameters = address.searchParams;
  if (form.elements.stay) parameters.set("page", form.elements.stay.value);
  for (const name of ["pick", "also", "check"]) parameters.delete(name);
  ticked.forEach((hash) => parameters.append("pick", hash));
  if (isCheckCurrent()) parameters.set("check", "");
  history.replaceState(null, "", address);
}

function show() {
  for (const box of boxes) box.checked = ticked.has(box.value);
  const elsewhere = [...ticked].filter((hash) => !boxes.some((box) => box.value === hash));
  const field = (value) => Object.assign(document.createElement("input"), { type: "hidden", name: "pick", value });
  document.getElementById("elsewhere").replaceChildren(...elsewhere.map(field));
  form.classList.toggle("outdated", !isCheckCurrent());
  if (checkButton) {
    const more = elsewhere.length ? `, ${elsewhere.length} elsewhere` : "";
    document.getElementById("tally").textContent = `${ticked.size} ticked${more}`;
    untickLink.hidden = ticked.size === 0;
  }
  remember();
  putInAddress();
}

function toggle(box) {
  const { top } = box.getBoundingClientRect();
  if (box.checked) ticked.add(box.value);
  else ticked.delete(box.value);
  show();
  scrollBy(0, box.getBoundingClientRect().top - top); // a check that goes must not move the list under the pointer
}

function checkAndStayAt(control) {
  const usual = checkButton.formAction;
  checkButton.formAction = new URL(`#${control.id}`, usual);
  form.requestSubmit(checkButton);
  checkButton.formAction = usual;
}

function onKey(event) {
  if (!checkButton || !isShortcut(event)) return;
  const box = event.target.closest(".ticks li")?.querySelector("input");
  if (event.key === "x") {
    box?.click();
  } else if (event.key === "c" && box && ticked.size && !isCheckCurrent()) {
    checkAndStayAt(box);
  } else if (event.key === "c") {
    checkButton.click(); // this one leads to the result
  } else if (event.key === "Enter" && event.target === box) {
    event.preventDefault();
    checkAndStayAt(box);
  }
}

function start() {
  // A new address with ticks, which somebody may have sent, replaces those that are remembered.
  const isNew = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (!(isNew && ticked.size)) recall();
  show();
  // On Back, the browser puts the boxes as they were only after this script has run.
  window.addEventListener("pageshow", (event) => {
    if (event.persisted) recall();
    setTimeout(show);
  });
  for (const box of boxes) box.addEventListener("change", () => toggle(box));
  document.addEventListener("keydown", onKey);
  untickLink?.addEventListener("click", (event) => {
    event.preventDefault();
    ticked.clear();
    show();
    checkButton.focus();
  });
}

if (form.dataset.list) start();
