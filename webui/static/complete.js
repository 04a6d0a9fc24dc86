// Completes the word at the caret: a qualifier, one of its values, or a word of the index.

const PAUSE_MS = 80;
const MOST = 12;

function completeIn(box) {
  const list = Object.assign(document.createElement("ul"), { id: `${box.id}-completions`, className: "completions", hidden: true });
  let chosen = -1;
  let pending = new AbortController();

  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", "Completions");
  box.setAttribute("role", "combobox");
  box.setAttribute("aria-autocomplete", "list");
  box.setAttribute("aria-controls", list.id);
  box.setAttribute("aria-expanded", "false");
  box.parentElement.append(list);

  // In a paste the arrow keys move the caret, and none of it is sent in an address.
  function holdsPaste() {
    return box.rows > 1;
  }

  function beforeCaret() {
    return box.value.slice(0, box.selectionStart);
  }

  // A value whose quote is still open may hold spaces.
  function lastWord() {
    return beforeCaret().match(/(?<!\S)[-(]*[a-z]+:"[^"]*$|\S*$/)[0];
  }

  // What a completion leaves standing behind it. Half a word goes.
  function following() {
    return box.value.slice(box.selectionStart).replace(/^[^\s)]*/, "");
  }

  // On the page of missing changes, the counts are of that list.
  async function ask(q, signal) {
    const { branch } = box.form.elements;
    const words = { q: q.slice(-1000), following: following().slice(0, 1000) };
    const list = branch ? { branch: branch.value.trim(), fold: box.form.dataset.fold } : {};
    const response = await fetch(`${box.dataset.suggest}?${new URLSearchParams({ ...words, ...list })}`, { signal });
    return response.ok ? response.json() : [];
  }

  function option({ text, help }, place) {
    const item = Object.assign(document.createElement("li"), { id: `${list.id}-${place}` });
    item.setAttribute("role", "option");
    item.append(
      Object.assign(document.createElement("code"), { textContent: text }),
      Object.assign(document.createElement("span"), { textContent: help }),
    );
    item.addEventListener("mousedown", (event) => {
      event.preventDefault(); // keeps the focus in the box
      take(item);
    });
    return item;
  }

  function show(completions) {
    list.replaceChildren(...completions.map(option));
    list.hidden = completions.length === 0;
    box.setAttribute("aria-expanded", String(!list.hidden));
    choose(-1);
  }

  function close() {
    pending.abort();
    show([]);
  }

  function choose(place) {
    chosen = place;
    [...list.children].forEach((item, at) => item.setAttribute("aria-selected", String(at === place)));
    list.children[place]?.scrollIntoView({ block: "nearest" });
    if (place < 0) box.removeAttribute("aria-activedescendant");
    else box.setAttribute("aria-activedescendant", list.children[place].id);
  }

  function take(item) {
    const text = item.firstChild.textContent.replace(/^[-(]*range:(?!.*\.\.).+/, "$&..");
    const goesOn = /(:|\.\.)$|^[-(]*path:/.test(text);
    const caret = box.selectionStart;
    const rest = box.value.slice(caret).match(goesOn ? /^[^\s)]*/ : /^[^\s)]* ?/)[0];
    box.setRangeText(goesOn ? text : `${text} `, caret - lastWord().length, caret + rest.length, "end");
    close();
    if (goesOn) suggest();
  }

  async function suggest() {
    close(); // what is listed was for an earlier text
    const { signal } = (pending = new AbortController());
    const [typed, word] = [beforeCaret(), lastWord()];
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    try {
      const completions = await ask(typed, signal);
      if (signal.aborted || typed !== beforeCaret()) return;
      show(completions.filter(({ text }) => text !== word).slice(0, word ? MOST : undefined));
    } catch {
      if (!signal.aborted) show([]); // searching works without completions
    }
  }

  box.addEventListener("input", () => (!holdsPaste() && lastWord() ? suggest() : close()));
  box.addEventListener("blur", close);
  box.addEventListener("click", close);
  box.addEventListener("keydown", (event) => {
    if (event.isComposing || holdsPaste()) return;
    const count = list.children.length;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      if (!count) suggest();
      else choose(event.key === "ArrowDown" ? (chosen + 1) % count : (Math.max(chosen, 0) + count - 1) % count);
    } else if ((event.key === "Enter" || event.key === "Tab") && chosen >= 0) {
      event.preventDefault();
      take(list.children[chosen]);
    } else if (event.key === "Escape") {
      if (!count) box.blur();
      close();
    } else if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) {
      close(); // the list was for the word that the caret is leaving
    }
  });
}

document.querySelectorAll("[data-suggest]").forEach(completeIn);
