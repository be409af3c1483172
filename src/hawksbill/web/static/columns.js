// Step 4: what happens to each column, from a dry run.
const TREATMENTS = {
  keep: { title: "Published as they are", label: "Keep", others: ["drop"] },
  pseudonym: { title: "Replaced by codes", label: "Code", others: ["keep", "drop"] },
  withhold: { title: "Withheld", label: "Withhold", others: ["keep"] },
  protect: { title: "Moved" },
  update: { title: "Updated", label: "Update", others: ["drop"] },
};
const CHOICES = { keep: "Keep", drop: "Withhold" };
// Each column's own treatment, which the user can go back to.
const usual = new Map();

const updateColumns = latest({
  delayMs: 400,
  ask: () => jobAnywhere("columns"),
  show({ tables, left_out, history }) {
    const focused = document.activeElement.dataset.key;
    const leftOut = left_out.map((part) => element("p", { className: "note" }, `Left out: ${part}.`));
    $("columns").replaceChildren(...tables.flatMap((table) => tableParts(table, tables.length > 1)), ...leftOut);
    [...$("columns").querySelectorAll("select")].find(({ dataset }) => dataset.key === focused)?.focus();
    showColumnsProblem(null);
    showHistory(history);
  },
  fail: ({ message }) => showColumnsProblem(message),
});

// The ledger knows data by its file's name, which other data may share.
function showHistory(text) {
  say("history", text);
  $("dataset-field").hidden = !text && !form.dataset;
}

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
    return { name, key, reason, group: treatment };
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
  const { label, others } = TREATMENTS[usual.get(key)];
  const options = [new Option(label, ""), ...others.map((value) => new Option(CHOICES[value], value))];
  const select = element("select", { ariaLabel: name, onchange: () => choose(name, select.value) }, ...options);
  select.value = choiceFor(name);
  select.dataset.key = key;
  return element("li", { className: choiceFor(name) && "changed" }, text, select);
}

function choose(name, chosen) {
  for (const option of ["keep", "drop"]) form[option] = form[option].filter((each) => each !== name);
  if (chosen) form[chosen].push(name);
  announce("columns");
}

$("dataset").oninput = ({ target }) => {
  form.dataset = target.value.trim();
  announce("columns");
};
upon("data", () => {
  usual.clear();
  $("columns").replaceChildren();
  form.dataset = $("dataset").value = "";
  showHistory(null);
  working("columns-busy", "Checking each column");
});
upon("data radius columns", () => {
  $("columns").ariaBusy = true;
  updateColumns();
});
