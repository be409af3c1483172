// What the steps share. The page's scripts are joined into one module. Users' text is only ever set as text.
const { element } = Hawksbill;
const $ = (id) => document.getElementById(id);
const token = new URLSearchParams(location.search).get("token");

// What the user has chosen. It goes with every job, and hawksbill.web.form reads it.
const form = { data: null, radius: "1km", within: "", keep: [], drop: [] };

// The steps tell each other of "data", "radius", "region" and "columns".
const changes = new EventTarget();
const announce = (change) => changes.dispatchEvent(new Event(change));
const upon = (names, listener) => names.split(" ").forEach((name) => changes.addEventListener(name, listener));

const address = (path, query = []) => `${path}?${new URLSearchParams([["token", token], ...query])}`;

// Gives JSON, or points. A refusal is thrown, with whatever else the server said of it.
async function call(path, { method = "POST", query, json, body } = {}) {
  const content = json ? { body: JSON.stringify(json), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(address(path, query), { method, ...content }).catch(() => null);
  if (!response || response.status === 403) {
    throw new Error(`Hawksbill did not answer. Check that it is still running${body ? ", and that the file can be opened" : ""}.`);
  }
  if (response.headers.get("Content-Type") === "application/octet-stream") {
    const degrees = new Float64Array(await response.arrayBuffer()), count = degrees.length / 2;
    return { lat: degrees.subarray(0, count), lon: degrees.subarray(count) };
  }
  const answer = await response.json();
  if (answer.error) throw Object.assign(new Error(answer.error.replace(/^--radius/, "The radius")), answer);
  return answer;
}

const job = (name, fields = form) => call(`jobs/${name}`, { json: fields });

// For the jobs that no region affects, so that an unfinished one cannot stop them.
const jobAnywhere = (name) => job(name, { ...form, within: "" });

// Runs one request at a time, `delayMs` after the last call, and shows only the answer to that call.
function latest({ ask, show, fail, delayMs = 0 }) {
  let calls = 0, queue = Promise.resolve();
  const cancel = () => ++calls;
  function run() {
    const mine = cancel(), ifLatest = (step) => (value) => mine === calls && step(value);
    const turn = () => ask().then(ifLatest(show), ifLatest(fail)).catch(reportError);
    setTimeout(() => (queue = queue.then(ifLatest(turn))), delayMs);
  }
  return Object.assign(run, { cancel });
}

// Takes files, each with the names of its folders and its own, and gives the id of the upload.
async function upload(entries, onProgress = () => {}) {
  const { mostMb, mostFiles, tooLarge } = document.body.dataset;
  const total = entries.reduce((sum, { file }) => sum + file.size, 0);
  if (total > mostMb * 1e6 || entries.length > mostFiles) throw new Error(tooLarge);
  const { id } = await call("uploads");
  for (const [done, { file, names }] of entries.entries()) {
    onProgress(done ? done / entries.length : null);
    await call(`uploads/${id}`, { method: "PUT", query: names.map((name) => ["name", name]), body: file });
  }
  return id;
}

const discard = (id) => id && call(`uploads/${id}`, { method: "DELETE" });

function chosenFiles(input) {
  const entries = [...input.files].map((file) => ({ file, names: (file.webkitRelativePath || file.name).split("/") }));
  input.value = "";
  return entries;
}

function say(id, text) {
  $(id).textContent = text ?? "";
  $(id).hidden = !text;
}

// With no share, the bar shows only that work is going on. With no text, it is hidden.
function working(id, text, share = null) {
  const [label, bar] = $(id).children;
  $(id).hidden = !text;
  label.textContent = text ?? "";
  if (share === null) bar.removeAttribute("value");
  else bar.value = share;
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const sentence = (text) => text[0].toUpperCase() + text.slice(1);

$("quit").onclick = async () => {
  await call("quit").catch(() => {}); // it may have stopped already
  for (const part of [document.querySelector("main"), $("quit")]) part.hidden = true;
  $("stopped").hidden = false;
};
