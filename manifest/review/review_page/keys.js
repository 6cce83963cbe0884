const SCROLL_STEP = 80;
const LOST =
  "the command has stopped, so this may not have been saved. All earlier decisions are on disk. " +
  "Run it again and open the new address to go on.";
const find = (selector) => document.querySelector(selector);
const fields = (form) => Object.fromEntries(new FormData(form));

// The screen changes only when the server has answered, which it does once the disk has.
async function send(action) {
  // A key that is pressed while waiting would judge a row that nobody has seen.
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = "true";
  try {
    const body = JSON.stringify({ id: find(".judged")?.dataset.id, ...action });
    const response = await fetch(location.href, { method: "POST", body });
    const text = await response.text();
    if (response.ok) show(text);
    else complain(text);
  } catch {
    complain(LOST);
  } finally {
    document.body.ariaBusy = null;
  }
}

function show(html) {
  find("#problem").hidden = true;
  find("#screen").innerHTML = html;
  settle();
}

function complain(message) {
  find("#problem").textContent = `Stopped: ${message}`;
  find("#problem").hidden = false;
}

function settle() {
  scrollTo(0, 0);
  find("#sign input")?.focus();
  const grounding = find(".grounding");
  const marks = [...document.querySelectorAll(".grounding mark")];
  if (!marks.length) return;
  const frame = grounding.getBoundingClientRect();
  const first = marks[0].getBoundingClientRect();
  const last = marks.at(-1).getBoundingClientRect();
  // Scroll no further than the evidence needs, so that a table's headings stay in sight.
  grounding.scrollTop = Math.min(last.bottom + SCROLL_STEP - frame.bottom, first.top - SCROLL_STEP - frame.top);
}

function toggle(form) {
  form.hidden = !form.hidden;
  if (form.hidden) document.activeElement.blur();
  else form.querySelector("input").focus();
}

addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || document.body.ariaBusy) return;
  const { action, toggle: form, open, close } = button.dataset;
  if (action) send({ name: action });
  if (form) toggle(find(`#${form}`));
  if (open) find(`#${open}`).showModal();
  if (close !== undefined) button.closest("dialog").close();
});

addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.id === "sign") send({ name: "sign", ...fields(form) });
  if (form.id === "rejection") send({ name: "reject", ...fields(form) });
  if (form.id === "filters") send({ name: "pick", filters: fields(form) });
});

addEventListener("change", (event) => {
  if (event.target.matches("#filters select")) event.target.form.requestSubmit();
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || find("dialog[open]")) return;
  const key = event.key.toLowerCase();
  const rejection = find("#rejection:not([hidden])");
  if (key === "escape") return rejection ? toggle(rejection) : document.activeElement.blur();
  if (event.target.matches("input, select")) return;
  if (key === "enter" && event.target.matches("button, summary")) return;
  if (key === "arrowdown" || key === "arrowup") {
    return find(".grounding")?.scrollBy(0, key === "arrowdown" ? SCROLL_STEP : -SCROLL_STEP);
  }
  const button = find(`[data-key="${CSS.escape(key)}"]`);
  // A key that is held down judges one row, and the letters of a note judge none.
  if (!button || event.repeat || rejection) return;
  event.preventDefault();
  button.click();
});

settle();
