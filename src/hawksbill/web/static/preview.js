// Step 2: the radius, and what it does on the map. The points come first, and the slower figures follow.
const RADII_M = [10, 20, 50, 100, 150, 200, 300, 500, 750, 1e3, 1.5e3, 2e3, 3e3, 5e3, 7.5e3, 1e4, 2e4, 3e4, 5e4, 1e5];
const FIGURES = ["miss", "moved", "eoo", "aoo"];
let radiusM = 1000, charts = null, coast = null;

// It follows the published points as the radius changes, until the user moves it.
class PreviewMap extends Hawksbill.PointMap {
  #wanted = null;
  #following = false;

  constructor(holder) {
    super(holder);
    this.leaflet.on("movestart", () => (this.#following = false));
  }

  begin(bounds) {
    this.leaflet.invalidateSize();
    this.#wanted = L.latLngBounds(bounds);
    this.fit();
  }

  fit() {
    this.leaflet.fitBounds(this.#wanted.pad(0.08), { animate: false });
    this.#following = true;
  }

  makeRoom() {
    if (this.#following) this.leaflet.zoomOut(1);
  }

  // It stays still unless points fall outside or fill little of it, so that a change of radius can be seen.
  follow(bounds, { lat, lon }) {
    let [[south, west], [north, east]] = bounds;
    const middle = (west + east) / 2;
    for (let i = 0; i < lat.length; i++) {
      const across = lon[i] - 360 * Math.round((lon[i] - middle) / 360);
      south = Math.min(south, lat[i]), north = Math.max(north, lat[i]);
      west = Math.min(west, across), east = Math.max(east, across);
    }
    this.#wanted = L.latLngBounds([south, west], [north, east]);
    const closer = this.leaflet.getBoundsZoom(this.#wanted) - this.leaflet.getZoom();
    if (this.#following && (closer > 2.5 || !this.leaflet.getBounds().contains(this.#wanted))) this.fit();
  }
}

const map = new PreviewMap($("map"));

const trueLayer = () => ({ kind: "true", label: "True (private)", ...loaded.truth });

const drawPublished = latest({
  ask: () => job("published"),
  show(points) {
    map.follow(loaded.bounds, points);
    map.setLayers([trueLayer(), { kind: "published", label: "Published (preview)", ...points }]);
    working("map-busy", null);
    $("map").dataset.radius = form.radius;
    const some = points.lat.length < loaded.located;
    $("sampled").textContent = some ? `It moves a sample of ${counted(points.lat.length, "record")}.` : "";
    updateFigures();
  },
  fail({ message }) {
    showTruthAlone();
    const beside = message.startsWith("The radius") || !form.within ? "radius-problem" : "region-problem";
    say(beside, message);
    $(beside).scrollIntoView({ block: "nearest" });
    if (message.includes("--width")) $("width-field").hidden = false;
  },
});

const updateFigures = latest({
  delayMs: 150,
  ask: () => job("figures"),
  show(figures) {
    showFigures(figures);
    $("region-note").textContent = figures.region;
    radiusM = figures.radius_m;
    const gaps = RADII_M.map((metres) => Math.abs(Math.log(metres / radiusM)));
    $("slider").value = gaps.indexOf(Math.min(...gaps));
    $("slider").ariaValueText = figures.radius;
    drawCharts();
  },
  fail: ({ message }) => say("radius-problem", message),
});

function showFigures(figures) {
  for (const id of FIGURES) {
    const { value = "–", note = figures.miss ? "needs more places" : "" } = figures[id] ?? {};
    $(id).replaceChildren(value, element("small", {}, note));
  }
  $("figures").ariaBusy = false;
}

function showTruthAlone() {
  map.setLayers([trueLayer()]);
  working("map-busy", null);
  showFigures({});
}

function refreshPreview() {
  updateFigures.cancel();
  for (const id of ["radius-problem", "region-problem"]) say(id, null);
  $("region-note").textContent = "";
  $("figures").ariaBusy = true;
  if (regionIsReady()) {
    working("map-busy", form.within ? "Moving the points into the region" : "Moving the points");
    return drawPublished();
  }
  drawPublished.cancel();
  showTruthAlone();
}

const drawCoast = latest({
  delayMs: 150,
  async ask() {
    const view = map.leaflet.getBounds(), zoom = map.leaflet.getZoom(), west = view.getWest();
    const box = [Math.max(view.getSouth(), -85), west, Math.min(view.getNorth(), 85), Math.min(view.getEast(), west + 360)];
    const [patches, note] = await call("coast", { json: box });
    return { patches, note, zoom };
  },
  show(answer) {
    coast = answer;
    map.setCoast(coast.patches, coast.note);
  },
  fail: ({ message }) => map.setCoast([], message),
});

function coastSuits() {
  const finest = coast?.patches.at(-1);
  return finest && map.leaflet.getZoom() < coast.zoom + 1.5 && L.latLngBounds(finest.bounds).contains(map.leaflet.getBounds());
}

const fetchCharts = latest({
  ask: () => jobAnywhere("charts"),
  show(specs) {
    charts = specs;
    working("charts-busy", null);
    drawCharts();
  },
  fail({ message }) {
    working("charts-busy", null);
    say("charts-problem", message);
  },
});

function drawCharts() {
  const figures = (charts ?? []).map((spec) => {
    const rules = spec.rules.map((rule) => ("x" in rule ? { x: radiusM, label: "Your radius" } : rule));
    const figure = element("figure");
    Hawksbill.chart(figure, { ...spec, rules });
    return figure;
  });
  $("charts").replaceChildren(...figures);
}

function wantCharts() {
  if (charts || !$("trade-offs").open) return;
  working("charts-busy", "Trying other radii");
  fetchCharts();
}

function setRadius() {
  form.radius = $("radius").value.trim().replace(/(\d)\s+(?=[a-z])/i, "$1");
  announce("radius");
}

Object.assign($("slider"), { max: RADII_M.length - 1, value: RADII_M.indexOf(radiusM) });
$("slider").oninput = ({ target }) => {
  const metres = RADII_M[target.value];
  target.ariaValueText = $("radius").value = metres < 1000 ? `${metres} m` : `${metres / 1000} km`;
  setRadius();
};
$("radius").onchange = setRadius;
$("trade-offs").ontoggle = wantCharts;
map.leaflet.on("moveend", () => ($("work").hidden || coastSuits() ? drawCoast.cancel() : drawCoast()));

upon("radius region", refreshPreview);
upon("data", () => {
  charts = coast = null;
  fetchCharts.cancel();
  say("charts-problem", null);
  drawCharts();
  wantCharts();
  map.setCoast([], "Loading the coastline. The first time can take a minute.");
  map.setLayers([trueLayer()]);
  map.begin(loaded.bounds);
  drawCoast();
});
