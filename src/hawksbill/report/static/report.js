// Draws each figure of a report from the JSON that it holds.
"use strict";
for (const data of document.querySelectorAll("figure > script[type='application/json']")) {
  const figure = data.parentElement, spec = JSON.parse(data.textContent);
  data.remove();
  if (figure.dataset.kind === "map") new Hawksbill.PointMap(figure).show(spec);
  else Hawksbill.chart(figure, spec);
}
