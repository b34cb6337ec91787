// Unit 2: points that move, with their least-squares line and its squares.

import { fitLine, pair, snap } from "./fits.js";
import { written } from "./plot.js";

export function build(figure, { hours, marks }) {
  const advice = "Drag a dot, or Tab to it and use the arrow keys.";
  const state = figure.start({ points: pair(hours, marks) }, advice);
  const first = fitLine(state.points);
  const plot = figure.plot({
    x: [0, 9],
    y: [30, 90],
    xLabel: "Revision (hours)",
    yLabel: "Mark (out of 100)",
    shape: 0.8,
    key: { solid: "Least-squares line", "dashed grey": "Where it began" },
  });
  for (const i of hours.keys()) {
    figure.handle(plot, {
      name: `Student ${i + 1}`,
      look: "blue",
      step: [0.2, 1],
      at: () => state.points[i],
      say: () => `${state.points[i][0]} hours, ${state.points[i][1]} marks`,
      move(x, y) {
        state.points[i] = [snap(x, 0.05), snap(y, 0.5)];
      },
    });
  }

  return () => {
    const best = fitLine(state.points);
    plot.line(first.predict, "dashed grey");
    plot.squares(state.points, best.predict);
    plot.line(best.predict, "solid");
    return {
      Slope: written(best.slope, 2),
      Intercept: written(best.intercept, 1),
      "Mean area": written(best.mse, 2),
      r: written(best.r, 2),
    };
  };
}
