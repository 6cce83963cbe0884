const PAGE = 5;
const form = document.querySelector("form");
const more = document.querySelector("#more");
const cards = [...document.querySelectorAll("article")];
let limit = PAGE;

function update() {
  const { text, ...chosen } = Object.fromEntries(new FormData(form));
  const wanted = text.trim().toLowerCase();
  const fits = (row) => Object.entries(chosen).every(([name, value]) => !value || row.dataset[name] === value);
  const matching = cards.filter(
    (card) => [...card.querySelectorAll(".row")].some(fits) && card.textContent.toLowerCase().includes(wanted),
  );
  const shown = new Set(matching.slice(0, limit));
  for (const card of cards) card.hidden = !shown.has(card);
  more.hidden = matching.length <= limit;
  form.querySelector("output").textContent = `${matching.length} of ${cards.length} match`;
}

form.addEventListener("input", () => ((limit = PAGE), update()));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => ((limit += 4 * PAGE), update()));
// Going back restores the form's values only after this script has run.
addEventListener("pageshow", update);
form.hidden = false;
update();
