// A map of points that needs no tile server. It needs Leaflet, element.js and figures.css.
"use strict";
(() => {
  const { element } = Hawksbill;
  const MARKS = {
    true: { colour: "#0b4f8a", shape: "disc" },
    published: { colour: "#e07b00", shape: "ring" },
    guess: { colour: "#111111", shape: "cross" },
  };
  const SEA = "#cfe3f0", LAND = "#f7f3e6";
  const MOST_LINKS = 400;

  function drawMark(kind, radius) {
    const middle = Math.ceil(radius * 2), canvas = element("canvas", { width: 2 * middle, height: 2 * middle });
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    const { colour, shape } = MARKS[kind];
    pen.fillStyle = pen.strokeStyle = colour;
    pen.lineWidth = Math.max(1, radius * (shape === "ring" ? 0.5 : 0.36));
    pen.translate(middle, middle);
    if (shape === "cross") {
      const arm = radius * 1.75; // long enough to show from under a true point
      for (const side of [-arm, arm]) {
        pen.moveTo(side, -arm);
        pen.lineTo(-side, arm);
      }
    } else {
      pen.arc(0, 0, shape === "ring" ? radius * 1.25 : radius * 0.85, 0, 2 * Math.PI);
    }
    if (shape === "disc") pen.fill();
    else pen.stroke();
    return canvas;
  }

  // Copies a mark's pixels to every spot: for many points, far quicker than the canvas's own drawing.
  function stamp(image, mark, spots) {
    const size = mark.width, middle = size / 2, { width, height } = image;
    const source = new Uint32Array(mark.getContext("2d").getImageData(0, 0, size, size).data.buffer);
    const inked = [...source.keys()].filter((i) => source[i] >>> 24 > 16);
    const colours = Uint32Array.from(inked, (i) => source[i]);
    const offsets = Int32Array.from(inked, (i) => Math.floor(i / size) * width + (i % size));
    const pixels = new Uint32Array(image.data.buffer), done = new Uint8Array(pixels.length);
    for (let i = 0; i < spots.length; i += 2) {
      const x = Math.round(spots[i]) - middle, y = Math.round(spots[i + 1]) - middle, corner = y * width + x;
      if (x < 0 || y < 0 || x + size > width || y + size > height || done[corner]) continue;
      done[corner] = 1;
      for (let j = 0; j < offsets.length; j++) {
        const at = corner + offsets[j], alpha = colours[j] >>> 24;
        if (alpha > 150 || alpha > pixels[at] >>> 24) pixels[at] = colours[j];
      }
    }
  }

  // Web Mercator, with the world as a unit square.
  function project({ lat, lon }) {
    const world = new Float64Array(2 * lat.length);
    for (let i = 0; i < lat.length; i++) {
      const sine = Math.sin((Math.max(-85.05, Math.min(85.05, lat[i])) * Math.PI) / 180);
      world[2 * i] = lon[i] / 360 + 0.5;
      world[2 * i + 1] = 0.5 - Math.atanh(sine) / (2 * Math.PI);
    }
    return world;
  }

  class PointMap {
    #layers = [];
    #hidden = new Set();
    #bounds = null;
    #coast = L.layerGroup();
    #canvas = element("canvas", { className: "hb-points" });
    #legend = element("div", { className: "hb-legend" });
    #note = element("p", { className: "hb-note" });

    constructor(holder) {
      const ariaLabel = "Map. Arrow keys move it, and plus and minus zoom.";
      const frame = element("div", { className: "hb-map-frame", ariaLabel });
      holder.classList.add("hb-map");
      holder.append(this.#legend, frame, this.#note);
      this.leaflet = L.map(frame, {
        attributionControl: false,
        preferCanvas: true,
        zoomAnimation: false,
        zoomSnap: 0.25,
        minZoom: 1,
        maxZoom: 20,
      }).setView([0, 0], 1);
      L.control.scale({ imperial: false, maxWidth: 160 }).addTo(this.leaflet);
      this.leaflet.createPane("coast").classList.add("hb-coast");
      this.#coast.addTo(this.leaflet);
      this.leaflet.createPane("points").append(this.#canvas);
      this.leaflet.on("moveend resize", () => this.redraw());
    }

    // A view, as made by hawksbill.report.maps.map_view.
    show({ layers, bounds, coast, note }) {
      this.#bounds = bounds;
      this.fit();
      this.setCoast(coast, note);
      this.setLayers(layers);
    }

    fit() {
      if (this.#bounds) this.leaflet.fitBounds(this.#bounds, { padding: [28, 28], animate: false });
    }

    // Patches of {bounds, rings}. Later ones have more detail, and cover earlier ones.
    setCoast(patches, note) {
      this.#coast.clearLayers();
      const flat = { pane: "coast", stroke: false, fillOpacity: 1, interactive: false, smoothFactor: 0 };
      for (const { bounds, rings } of patches) {
        L.rectangle(bounds, { ...flat, fillColor: SEA }).addTo(this.#coast);
        if (rings.length) L.polygon(rings, { ...flat, fillColor: LAND }).addTo(this.#coast);
      }
      this.#note.textContent = note;
    }

    // Layers of {kind, label, lat, lon}, in plain or typed arrays. Published points match true ones by index.
    setLayers(layers) {
      this.#layers = layers.map((layer) => ({ ...layer, world: project(layer) }));
      const reset = element("button", { type: "button", onclick: () => this.fit() }, "Show all");
      this.#legend.replaceChildren(...layers.map((layer) => this.#switchFor(layer)), reset);
      this.redraw();
    }

    #switchFor({ kind, label }) {
      const box = element("input", { type: "checkbox", checked: !this.#hidden.has(kind) });
      box.onchange = () => {
        this.#hidden[box.checked ? "delete" : "add"](kind);
        this.redraw();
      };
      return element("label", {}, box, drawMark(kind, 10), label);
    }

    redraw() {
      const canvas = this.#canvas, size = this.leaflet.getSize(), ratio = Math.min(devicePixelRatio, 2);
      if (!size.x || !size.y) return;
      L.DomUtil.setPosition(canvas, this.leaflet.containerPointToLayerPoint([0, 0]));
      Object.assign(canvas, { width: size.x * ratio, height: size.y * ratio });
      Object.assign(canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
      const pen = canvas.getContext("2d"), image = pen.createImageData(canvas.width, canvas.height);
      const shown = this.#layers.filter(({ kind }) => !this.#hidden.has(kind));
      const spots = Object.fromEntries(shown.map(({ kind, world }) => [kind, this.#onCanvas(world, ratio)]));
      const inView = this.#inView(spots.true ?? Object.values(spots)[0] ?? []);
      const radius = inView.length > 10000 ? 1.3 : inView.length > 1000 ? 2.2 : 4;
      for (const kind of ["published", "guess", "true"]) {
        if (spots[kind]) stamp(image, drawMark(kind, radius * ratio), spots[kind]);
      }
      pen.putImageData(image, 0, 0);
      if (!spots.published || !spots.true || inView.length > MOST_LINKS) return;
      Object.assign(pen, { globalCompositeOperation: "destination-over", strokeStyle: "#5c667055", lineWidth: ratio });
      for (const i of inView) {
        pen.moveTo(spots.true[i], spots.true[i + 1]);
        pen.lineTo(spots.published[i], spots.published[i + 1]);
      }
      pen.stroke();
    }

    // Each point goes to the copy of the world nearest the middle, so the antimeridian is no edge.
    #onCanvas(world, ratio) {
      const scale = 256 * 2 ** this.leaflet.getZoom(), view = this.leaflet.getPixelBounds();
      const middle = view.getCenter().x / scale, spots = new Float64Array(world.length);
      for (let i = 0; i < world.length; i += 2) {
        spots[i] = ((world[i] - Math.round(world[i] - middle)) * scale - view.min.x) * ratio;
        spots[i + 1] = (world[i + 1] * scale - view.min.y) * ratio;
      }
      return spots;
    }

    #inView(spots) {
      const { width, height } = this.#canvas, indices = [];
      for (let i = 0; i < spots.length; i += 2) {
        if (spots[i] >= 0 && spots[i] < width && spots[i + 1] >= 0 && spots[i + 1] < height) indices.push(i);
      }
      return indices;
    }
  }

  Hawksbill.PointMap = PointMap;
})();
