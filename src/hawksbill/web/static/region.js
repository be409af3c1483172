// Step 3: the region. The server checks a drawn one against the true points.
const OUTLINE = { color: "#5b2c83", weight: 2, fillOpacity: 0.07, interactive: false };
const outline = L.layerGroup().addTo(map.leaflet);
let corners = null; // while drawing

const regionIsReady = () => (form.within === "file" ? form.region : form.within !== "drawn" || form.corners);

function chooseWithin(value) {
  form.within = value;
  for (const radio of $("within").querySelectorAll("input")) radio.checked = radio.value === value;
  for (const part of document.querySelectorAll("[data-within]")) part.hidden = part.dataset.within !== value;
  setDrawing(value === "drawn" && !form.corners ? [] : null);
  announce("region");
}

function setDrawing(now) {
  if (now && !corners) map.makeRoom();
  corners = now;
  $("drawing").hidden = !corners;
  $("redraw").hidden = Boolean(corners);
  $("map").classList.toggle("drawing", Boolean(corners));
  $("finish").disabled = !(corners?.length >= 3);
  $("undo").disabled = !corners?.length;
  map.leaflet.doubleClickZoom[corners ? "disable" : "enable"]();
  drawOutline();
}

function drawOutline() {
  outline.clearLayers();
  fetchOutline.cancel();
  if (form.within === "file" && form.region) fetchOutline();
  if (form.within !== "drawn") return;
  L.polygon(corners ?? form.corners, { ...OUTLINE, dashArray: corners && "6 5" }).addTo(outline);
  for (const corner of corners ?? []) {
    L.circleMarker(corner, { ...OUTLINE, radius: 4, fillColor: "#fff", fillOpacity: 1 }).addTo(outline);
  }
}

const fetchOutline = latest({
  ask: () => job("outline"),
  show: (lines) => L.polyline(lines, { ...OUTLINE, weight: 1 }).addTo(outline),
  fail() {}, // a list of sites has no outline, and the preview shows any real fault
});

function addCorner({ lat, lng }) {
  const [lastLat, lastLng] = corners.at(-1) ?? [];
  if (lat !== lastLat || lng !== lastLng) setDrawing([...corners, [lat, lng]]);
}

function finishDrawing() {
  if (!(corners?.length >= 3)) return;
  form.corners = corners;
  chooseWithin("drawn");
  $("redraw").focus({ preventScroll: true });
}

async function takeRegion(entries) {
  if (!entries.length) return;
  discard(form.region);
  Object.assign(form, { region: null, width: ($("width").value = "") });
  $("width-field").hidden = true;
  $("region-name").textContent = "";
  chooseWithin("file");
  try {
    form.region = await upload(entries);
    $("region-name").textContent = entries.map(({ file }) => file.name).join(", ");
    chooseWithin("file");
  } catch ({ message }) {
    say("region-problem", message);
  }
}

$("within").onchange = ({ target }) => chooseWithin(target.value);
$("choose-region").onclick = () => $("region-files").click();
$("region-files").onchange = ({ target }) => takeRegion(chosenFiles(target));
$("width").onchange = ({ target }) => {
  form.width = target.value;
  chooseWithin("file");
};
$("redraw").onclick = () => {
  form.corners = null;
  chooseWithin("drawn");
  map.leaflet.getContainer().focus();
};
$("undo").onclick = () => setDrawing(corners.slice(0, -1));
$("cancel").onclick = () => chooseWithin("");
$("finish").onclick = finishDrawing;
map.leaflet.on("click", ({ latlng }) => corners && addCorner(latlng));
map.leaflet.on("dblclick", finishDrawing);
map.leaflet.getContainer().addEventListener("keydown", (event) => {
  const keys = {
    " ": () => addCorner(map.leaflet.getCenter()),
    Enter: finishDrawing,
    Backspace: $("undo").onclick,
    Escape: $("cancel").onclick,
  };
  if (!corners || event.target !== event.currentTarget || !keys[event.key]) return;
  event.preventDefault();
  keys[event.key]();
});

upon("data", () => {
  discard(form.region);
  $("region-name").textContent = "";
  form.region = null;
  form.corners = null;
  chooseWithin("");
});
