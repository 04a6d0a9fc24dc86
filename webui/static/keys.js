// "/" goes to the search box; "j" and "k" move through the results; Escape closes the filters.

export function isShortcut(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), select, textarea");
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey);
}

function step(by) {
  const links = [...document.querySelectorAll("[data-step]:not(details.rest:not([open]) *)")];
  const current = links.findIndex((link) => link.closest("li").contains(document.activeElement));
  const next = links[Math.max(0, Math.min(links.length - 1, current + by))];
  next?.focus({ preventScroll: true });
  next?.closest("li").scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  if (event.key === "/") {
    event.preventDefault();
    const box = document.getElementById("q");
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  } else if (event.key === "j" || event.key === "k") {
    step(event.key === "j" ? 1 : -1);
  } else if (event.key === "Escape") {
    document.querySelector(".facets:target > .narrow")?.click();
  }
});
