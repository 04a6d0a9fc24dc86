// The search box is a text area, since only that keeps the lines of a paste. This makes it act as one line for a query.

const box = document.getElementById("q");
const { mostRows, rowLength, limit, tooLong } = box.dataset;

function fit() {
  box.rows = Math.min(mostRows, box.value.split("\n").length + Math.floor(box.value.length / rowLength));
  // A proxy may refuse a huge text before the server can say why.
  box.setCustomValidity([...box.value].length > limit ? tooLong : "");
}

box.addEventListener("input", fit);
window.addEventListener("pageshow", fit); // going back restores the text, and fires no input event

// On the form, so that the list of completions has had its turn.
box.form.addEventListener("keydown", (event) => {
  const isComposing = event.isComposing || event.keyCode === 229; // Safari says so only by this code
  if (event.target !== box || event.key !== "Enter" || event.shiftKey || isComposing || event.defaultPrevented) return;
  event.preventDefault();
  box.form.requestSubmit();
});

// The server would redirect a short query to its address. This saves that step.
box.form.addEventListener("submit", () => {
  box.form.method = box.rows === 1 ? "get" : "post";
});
