// Buttons that copy their data-copy, or the text of the element that data-copy-from names.

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // The clipboard API is withheld from plain HTTP beyond localhost.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const done = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return done;
  }
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy], [data-copy-from]");
  if (!button) return;
  const done = await copy(button.dataset.copy ?? document.getElementById(button.dataset.copyFrom).textContent);
  const announcer = document.getElementById("announcer");
  announcer.textContent = done ? "Copied" : "The browser refused to copy";
  button.classList.toggle("copied", done);
  const label = button.querySelector("span");
  if (label) {
    label.dataset.text ??= label.textContent;
    label.textContent = announcer.textContent;
  }
  setTimeout(() => {
    button.classList.remove("copied");
    if (label) label.textContent = label.dataset.text;
    announcer.textContent = "";
  }, 1500);
});
