// Unit 2: a line that moves, beside its point on the error surface.

import { contour, fitLine, mse, pair } from "./fits.js";
import { written } from "./plot.js";

const LEVELS = [900, 400, 150, 70, 40, 30];
const LONGEST_TRAIL = 300;

export function build(figure, { hours, marks }) {
  const advice = "Drag the line, its far end or its point on the map. Arrow keys work too.";
  const state = figure.start({ slope: 2, intercept: 46, trail: [], lowest: Infinity }, advice);
  const points = pair(hours, marks);
  const best = fitLine(points);
  const predict = (x) => state.slope * x + state.intercept;
  const say = () => `slope ${state.slope}, intercept ${state.intercept}`;
  const plot = figure.plot({
    x: [-1, 9],
    y: [20, 95],
    xLabel: "Revision (hours)",
    yLabel: "Mark (out of 100)",
    shape: 0.8,
  });
  const map = figure.plot({
    x: [-0.5, 8.5],
    y: [22, 68],
    xLabel: "Slope (marks per hour)",
    yLabel: "Intercept (marks)",
    shape: 0.8,
  });
  figure.slider("slope", { label: "Slope", min: 0, max: 8, step: 0.05, decimals: 2 });
  figure.slider("intercept", { label: "Intercept", min: 25, max: 65, step: 0.2, decimals: 1 });
  figure.handle(plot, {
    name: "Raise or lower the line",
    look: "solid",
    step: [0, 1],
    line: predict,
    at: () => [0, state.intercept],
    say,
    move: (_, y) => figure.slide("intercept", y),
  });
  figure.handle(plot, {
    name: "Tilt the line",
    look: "solid",
    step: [0, 2],
    at() {
      const x = Math.min(8, (90 - state.intercept) / state.slope); // a steep line leaves by the top
      return [x, predict(x)];
    },
    say,
    move: (x, y) => figure.slide("slope", (y - state.intercept) / Math.max(x, 1)),
  });
  figure.handle(map, {
    name: "The line's point on the map",
    step: [0.25, 1],
    jumps: true,
    at: () => [state.slope, state.intercept],
    say,
    move(slope, intercept) {
      figure.slide("slope", slope);
      figure.slide("intercept", intercept);
    },
  });

  return () => {
    const error = mse(points, predict);
    state.lowest = Math.min(state.lowest, error);
    state.trail = [...state.trail, [state.slope, state.intercept]].slice(-LONGEST_TRAIL);
    plot.squares(points, predict);
    plot.line(predict, "solid");
    plot.dots(points, "blue");
    for (const level of LEVELS) map.path(contour(best, level), "shade");
    for (const level of LEVELS.slice(1, -2)) {
      map.label([best.slope, best.intercept + Math.sqrt(level - best.mse)], level);
    }
    map.path(state.trail, "thin red");
    return { "Mean squared error": written(error, 2), "Your lowest": written(state.lowest, 2) };
  };
}
