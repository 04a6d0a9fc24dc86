// Loads a folded file's diff when it is opened, or when the address names it or one of its lines.

const loads = new WeakMap();

async function fetchInto(file, link) {
  link.textContent = "Loading…";
  try {
    const response = await fetch(link.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    file.lastElementChild.replaceWith(page.getElementById(file.id).lastElementChild);
  } catch {
    link.textContent = "It could not be loaded. Try again"; // the link's own page says why
    loads.delete(file);
  }
}

function load(file) {
  const link = file.querySelector(".load");
  if (link && !loads.has(file)) loads.set(file, fetchInto(file, link));
  return loads.get(file);
}

async function reveal() {
  const id = location.hash.slice(1);
  const file = document.getElementById(id.split("-")[0]);
  if (!file?.matches(".diff details")) return;
  file.open = true;
  if (!file.querySelector(".load")) return;
  await load(file);
  if (location.hash === `#${id}`) location.replace(location.hash); // only now is there a line to be the target
}

document.addEventListener("toggle", ({ target }) => target.matches(".diff details[open]") && load(target), true);
window.addEventListener("hashchange", reveal);
reveal();
