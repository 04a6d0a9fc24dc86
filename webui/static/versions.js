// Offers releases and branches in a field that takes a version.

const QUALIFIER = "included:";

for (const field of document.querySelectorAll("input[data-versions]")) {
  const offer = async () => {
    const typed = field.value;
    const source = field.form.elements.source?.value;
    const q = `${source ? `repo:"${source}" ` : ""}${QUALIFIER}${typed}`;
    const reply = await fetch(`${field.dataset.versions}?${new URLSearchParams({ q })}`).catch(() => null);
    const found = reply?.ok ? await reply.json() : [];
    if (field.value !== typed) return;
    const names = found.filter(({ text }) => text.startsWith(QUALIFIER));
    field.list.replaceChildren(...names.map(({ text }) => new Option("", text.slice(QUALIFIER.length))));
  };
  field.addEventListener("input", offer);
  field.addEventListener("focus", offer);
  // Another source has other tags.
  field.form.elements.source?.addEventListener("change", () => Object.assign(field, { value: "", placeholder: "" }));
}
