// Unit 1: a cloud of points with any correlation.

import { written } from "./plot.js";

export function build(figure, { x, noise }) {
  const state = figure.start({ r: 0.6 }, "Move the slider, and watch the cloud narrow and tilt.");
  const plot = figure.plot({
    x: [-4, 4],
    y: [-4, 4],
    xLabel: "x (standard units)",
    yLabel: "y (standard units)",
    shape: 1,
  });
  figure.slider("r", { min: -1, max: 1, step: 0.01, decimals: 2 });

  return () => {
    const { r } = state;
    const points = x.map((u, i) => [u, r * u + Math.sqrt(1 - r ** 2) * noise[i]]);
    plot.line(() => 0, "thin grey");
    plot.upright(0, "thin grey");
    plot.dots(points, "small blue");
    return { "Correlation r": written(r, 2) };
  };
}
