// Step 1: taking the data, and settling how its coordinates are read.
let source = null; // the upload being read: {id, name, typed, madeHere}
let loaded = null; // the same, once read, with its overview and true points

async function take(entries, about = {}) {
  if (!entries.length) return;
  const tops = [...new Set(entries.map(({ names }) => names[0]))];
  const name = tops.length > 2 ? `${tops[0]} and ${tops.length - 1} more` : tops.join(" and ");
  const mine = { name, ...about };
  showWelcome();
  discard(source?.id);
  source = mine;
  $("back").hidden = true;
  $("layout").reset();
  try {
    mine.id = await upload(entries, (share) => working("reading", `Opening ${name}`, share));
    if (mine === source) await read({});
  } catch (error) {
    if (mine === source) showTrouble(error);
  }
}

async function read(layout) {
  const mine = source, fields = { data: mine.id, ...layout };
  working("reading", `Reading ${mine.name}`);
  const overview = await job("overview", fields), truth = await job("truth", fields);
  if (mine !== source) return;
  loaded = { ...mine, ...overview, truth };
  Object.assign(form, { lat: "", lon: "", crs: "", hemisphere: "", blank_bad_rows: false, keep: [], drop: [] }, fields);
  const { rows, located, position } = overview, columns = [...new Set(position)].join(" and ");
  const missing = rows > located ? `, ${(rows - located).toLocaleString("en")} with no position` : "";
  $("data-name").textContent = mine.name;
  $("data-facts").textContent = mine.typed ? "One record." : `${counted(rows, "record")}${missing}. Coordinates from ${columns}.`;
  $("back").hidden = false;
  $("reread").hidden = Boolean(mine.typed);
  showWork();
  announce("data");
}

function showWork() {
  $("welcome").hidden = true;
  $("work").hidden = false;
  $("first-step").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function showWelcome() {
  $("welcome").hidden = false;
  for (const id of ["work", "trouble", "reading", "typed-problem"]) $(id).hidden = true;
}

// The message names the options that would help, and those get a field. With no message, all do.
function showTrouble({ message = "", candidates = [], columns = [] }) {
  working("reading", null);
  if (source.typed) return say("typed-problem", aboutTyping(message));
  say("data-problem", candidates.length ? message.split("\n")[0] : message);
  $("candidates").replaceChildren(...candidates.map(candidateButton));
  const fields = $("layout").elements;
  for (const select of [fields.lat, fields.lon]) {
    const chosen = select.value;
    select.replaceChildren(new Option("Find it for me", ""), ...columns.map((name) => new Option(name, name, false, name === chosen)));
  }
  const labels = [...$("layout").querySelectorAll("[data-option]")];
  for (const label of labels) {
    const { control, dataset } = label, filled = control.type === "checkbox" ? control.checked : control.value;
    const named = message.includes(`--${dataset.option}`) || (dataset.option === "lat" && (fields.lat.value || fields.lon.value));
    label.hidden = !source.id || Boolean(message && !filled && !named);
  }
  $("layout").hidden = labels.every((label) => label.hidden);
  $("trouble").hidden = false;
  $("trouble").scrollIntoView({ block: "nearest" });
  ($("candidates").firstChild ?? labels.find((label) => !label.hidden)?.control)?.focus();
}

// The cause, without the file, row and options that the user never saw.
function aboutTyping(message) {
  const cause = message.match(/row 2, .*?': (.*?\.)( |$)/)?.[1] ?? "that cannot be read as a coordinate.";
  return `${sentence(cause)} Type the latitude and then the longitude, such as -17.5, 130.25 or 17°30'S 130°15'E.`;
}

function candidateButton([lat, lon]) {
  function onclick() {
    const fields = $("layout").elements;
    [fields.lat.value, fields.lon.value] = [lat, lon];
    $("layout").requestSubmit();
  }
  return element("button", { onclick }, lat === lon ? lat : `${lat} and ${lon}`);
}

// A dropped folder is walked, and its hidden files are passed over.
async function walk(entry, folders = []) {
  const names = [...folders, entry.name], settled = (method) => new Promise(method);
  if (entry.isFile) return [{ file: await settled((...ends) => entry.file(...ends)), names }];
  const reader = entry.createReader(), found = [];
  for (let some; (some = await settled((...ends) => reader.readEntries(...ends))).length; ) {
    for (const each of some) if (!each.name.startsWith(".")) found.push(...(await walk(each, names)));
  }
  return found;
}

async function droppedFiles({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return [...files].map((file) => ({ file, names: [file.name] }));
  return (await Promise.all(entries.map((entry) => walk(entry)))).flat();
}

const takeMade = (content, name, about) => {
  const file = new File([content], name);
  return take([{ file, names: [name] }], { madeHere: file, ...about });
};

$("choose").onclick = () => $("files").click();
$("choose-folder").onclick = () => $("folder").click();
$("files").onchange = $("folder").onchange = ({ target }) => take(chosenFiles(target));
$("example").onclick = async () => takeMade(await (await fetch(address("example"))).blob(), "melaka-nests.csv");
$("typed").onsubmit = (event) => {
  event.preventDefault();
  const cell = $("coordinate").value.replaceAll('"', '""');
  takeMade(`point,lat_lon\n1,"${cell}"\n`, "typed-coordinate.csv", { typed: true, name: "A typed coordinate" });
};
$("layout").onsubmit = (event) => {
  event.preventDefault();
  $("trouble").hidden = true;
  read(Object.fromEntries(new FormData($("layout")))).catch(showTrouble);
};
$("back").onclick = showWork;
$("another").onclick = () => {
  showWelcome();
  $("choose").focus();
};
$("reread").onclick = () => {
  showWelcome();
  showTrouble(loaded);
};
document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = async (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  if (event.target.closest?.("[data-within=file]")) takeRegion(await droppedFiles(event.dataTransfer));
  else take(await droppedFiles(event.dataTransfer));
};
