// Step 4: what happens to each column, from a dry run.
const TREATMENTS = {
  keep: { title: "Published as they are", choice: "Keep" },
  pseudonym: { title: "Replaced by codes", choice: "Code" },
  withhold: { title: "Withheld", choice: "Withhold" },
  protect: { title: "Moved" },
  update: { title: "Updated", choice: "Update" },
};
// Each column's own treatment, so that it stays in its group when the user changes it.
const usual = new Map();

const updateColumns = latest({
  delayMs: 400,
  ask: () => job("columns"),
  show({ tables, left_out, history }) {
    const focused = document.activeElement.dataset.key;
    const leftOut = left_out.map((part) => element("p", { className: "note" }, `Left out: ${part}.`));
    $("columns").replaceChildren(...tables.flatMap((table) => tableParts(table, tables.length > 1)), ...leftOut);
    [...$("columns").querySelectorAll("select")].find(({ dataset }) => dataset.key === focused)?.focus({ preventScroll: true });
    showColumnsProblem(null);
    say("history", history);
  },
  fail: ({ message }) => showColumnsProblem(message),
});

function showColumnsProblem(message) {
  working("columns-busy", null);
  $("columns").ariaBusy = false;
  say("columns-problem", message);
}

const choiceFor = (name) => ["keep", "drop"].find((option) => form[option].includes(name)) ?? "";

function tableParts(table, named) {
  const columns = table.columns.map(([name, treatment, reason]) => {
    const key = JSON.stringify([table.name, name]);
    if (!choiceFor(name) || !usual.has(key)) usual.set(key, treatment);
    return { name, key, reason, group: usual.get(key) };
  });
  const groups = Object.entries(TREATMENTS).flatMap(([treatment, { title }]) => {
    const own = columns.filter(({ group }) => group === treatment);
    if (!own.length) return [];
    const heading = element("h3", {}, title, element("span", { className: "count" }, own.length));
    return [heading, element("ul", { className: treatment }, ...own.map(columnItem))];
  });
  return named ? [element("h3", { className: "table-name" }, table.name), ...groups] : groups;
}

function columnItem({ name, key, reason, group }) {
  const text = element("span", {}, element("strong", {}, name), element("small", {}, sentence(reason)));
  if (group === "protect") return element("li", {}, text);
  const others = [["keep", "keep"], ["withhold", "drop"]].filter(([treatment]) => treatment !== group && (group !== "update" || treatment !== "keep"));
  const options = [[group, ""], ...others].map(([treatment, value]) => new Option(TREATMENTS[treatment].choice, value, false, value === choiceFor(name)));
  const select = element("select", { ariaLabel: name, onchange: () => choose(name, select.value) }, ...options);
  select.dataset.key = key;
  return element("li", { className: choiceFor(name) && "changed" }, text, select);
}

function choose(name, chosen) {
  for (const option of ["keep", "drop"]) form[option] = form[option].filter((each) => each !== name);
  if (chosen) form[chosen].push(name);
  announce("columns");
}

upon("data", () => {
  usual.clear();
  $("columns").replaceChildren();
  say("history", null);
  working("columns-busy", "Checking each column");
});
upon("data radius columns", () => {
  $("columns").ariaBusy = true;
  updateColumns();
});
