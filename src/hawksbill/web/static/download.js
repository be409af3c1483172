// Step 5: the real release. It is saved unasked only if it passes its audit.
const VERDICTS = {
  true: { tone: "passed", headline: "Passed the audit." }, // the server says what that means
  false: {
    tone: "failed",
    headline: "Failed the audit. Do not publish this.",
    text: "Nothing was saved. Withhold the columns named here, or change the region, and try again.",
  },
  null: {
    tone: "unchecked",
    headline: "The audit could not be run.",
    text: "Nothing was saved. The file is protected, but has not been attacked, so read it before you publish it.",
  },
};
let edits = 0; // a release is shown only while the page still has its settings

async function makeRelease() {
  const mine = edits, id = form.data;
  $("result").hidden = true;
  say("download-problem", null);
  setMaking(true);
  working("making", "Starting");
  const watch = setInterval(() => showProgress(id), 300);
  try {
    const release = await job("release");
    if (mine === edits) showRelease(release);
    else say("download-problem", "The settings changed while this was being made. Download it again.");
  } catch ({ message }) {
    say("download-problem", message);
  } finally {
    clearInterval(watch);
    working("making", null);
    setMaking(false);
  }
}

function setMaking(making) {
  $("make").disabled = making;
  for (const part of document.querySelectorAll(".top, #columns")) part.inert = making;
}

async function showProgress(id) {
  const [stage, done, total] = await call(`progress/${id}`, { method: "GET" }).catch(() => []);
  if (stage && $("make").disabled) working("making", stage, total ? done / total : null);
}

function showRelease({ id, audit, ...release }) {
  const link = (name) => address(`releases/${id}/${encodeURIComponent(name)}`);
  const { tone, headline, text } = VERDICTS[audit.passed], [strong, paragraph, list] = $("verdict").children;
  $("verdict").className = tone;
  strong.textContent = headline;
  paragraph.textContent = audit.text ?? text;
  list.replaceChildren(...audit.reasons.map((reason) => element("li", {}, reason)));
  $("attacks").replaceChildren(...audit.attacks.map(attackRow));
  $("attacks-part").hidden = !audit.attacks.length;
  $("point-line").hidden = !(loaded.typed && audit.passed);
  $("point").textContent = release.point;
  $("summary").textContent = release.summary.join("\n");
  $("statement").textContent = release.statement_text;
  $("command").textContent = release.command;
  $("copy").textContent = "Copy";
  $("save-file").href = link(release.file);
  $("save-file").textContent = `Save ${release.file} ${audit.passed ? "again" : "anyway"}`;
  $("save-statement").href = link(release.statement);
  $("save-statement").classList.toggle("primary", Boolean(audit.passed));
  Object.assign($("save-region"), { hidden: !release.region, href: link(release.region) });
  offerInput(loaded.madeHere);
  showHistory(release.history);
  $("together").hidden = !audit.passed;
  $("result").hidden = false;
  $("verdict").focus({ preventScroll: true });
  $("download-card").scrollIntoView();
  if (audit.passed) $("save-file").click();
}

// The example and a typed coordinate are in no file of the user's, which the command needs.
function offerInput(file) {
  say("save-input", file && `Save ${file.name} there, and keep it private.`);
  if (file) Object.assign($("save-input"), { href: URL.createObjectURL(file), download: file.name });
}

function attackRow({ title, explanation, miss, area, leak }) {
  const result = element("span", { className: leak ? "count leak" : "count" }, leak ? "Leak" : "No leak");
  const cells = [[title, element("small", {}, explanation)], [miss], [area], [result]];
  return element("tr", {}, ...cells.map((parts) => element("td", {}, ...parts)));
}

$("make").onclick = makeRelease;
$("copy").onclick = async () => {
  await navigator.clipboard.writeText($("command").textContent);
  $("copy").textContent = "Copied";
};
upon("data radius region columns", () => {
  edits++;
  $("result").hidden = true;
  say("download-problem", null);
});
