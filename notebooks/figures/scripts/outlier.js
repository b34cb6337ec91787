// Unit 5: one point that moves among twelve that do not.

import { fitLine, pair, snap } from "./fits.js";
import { written } from "./plot.js";

export function build(figure, { x, y }) {
  const advice = "Drag the large dot, or Tab to it and use the arrow keys.";
  const state = figure.start({ outlier: [25, 10] }, advice);
  const points = pair(x, y);
  const without = fitLine(points);
  const plot = figure.plot({
    x: [-1, 26],
    y: [-3, 38],
    xLabel: "x (no units)",
    yLabel: "y (no units)",
    key: { "dashed grey": "Without it", red: "With it" },
  });
  figure.handle(plot, {
    name: "The outlier",
    step: [0.5, 0.5],
    jumps: true,
    at: () => state.outlier,
    say: () => `x ${state.outlier[0]}, y ${state.outlier[1]}`,
    move(across, up) {
      state.outlier = [snap(across, 0.1), snap(up, 0.1)];
    },
  });

  return () => {
    const pulled = fitLine([...points, state.outlier]);
    plot.line(without.predict, "dashed grey");
    plot.residuals([state.outlier], pulled.predict, "thin red");
    plot.line(pulled.predict, "red");
    plot.dots(points, "blue");
    return {
      "Slope without it": written(without.slope, 2),
      "Slope with it": written(pulled.slope, 2),
      "r with it": written(pulled.r, 2),
    };
  };
}
