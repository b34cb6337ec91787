// Unit 6: a polynomial of any degree, scored on its training readings and on held-out ones.

import { fitPolynomials, mean, pair, snap, spaced } from "./fits.js";
import { written } from "./plot.js";

function rmseByDegree(training, top, points) {
  const places = points.map(([x]) => x);
  return fitPolynomials(training, top, places).map((heights, degree) => {
    const squares = points.map(([, y], i) => (y - heights[i]) ** 2);
    return [degree, Math.sqrt(mean(squares))];
  });
}

export function build(figure, { training, held_out, top }) {
  const advice =
    "Change the degree. Then drag a training dot up, and see how far the curve swings.";
  const state = figure.start({ degree: 1, points: pair(...training) }, advice);
  const heldOut = pair(...held_out);
  const grid = spaced(0, 24, 200);
  const plot = figure.plot({
    x: [0, 24],
    y: [2, 22],
    xLabel: "Time of day (hours)",
    yLabel: "Temperature (°C)",
    key: { "dots blue": "Training", "dots small red": "Held out" },
  });
  const scores = figure.plot({
    x: [-0.5, top + 0.5],
    y: [0, 4.5],
    xLabel: "Degree",
    yLabel: "RMSE (°C)",
    key: { blue: "Training", "dashed red": "Held out" },
  });
  figure.slider("degree", { label: "Degree", min: 0, max: top });
  for (const i of state.points.keys()) {
    figure.handle(plot, {
      name: `Reading ${i + 1}`,
      look: "close blue",
      step: [0, 0.5],
      at: () => state.points[i],
      say: () => `${written(state.points[i][1], 1)} °C`,
      move(_, y) {
        state.points[i][1] = snap(y, 0.05);
      },
    });
  }

  return () => {
    const { degree, points } = state;
    const onTraining = rmseByDegree(points, top, points);
    const onHeldOut = rmseByDegree(points, top, heldOut);
    plot.dots(heldOut, "small red");
    plot.path(pair(grid, fitPolynomials(points, degree, grid)[degree]), "solid");
    scores.upright(degree, "thin grey");
    scores.path(onTraining, "blue");
    scores.path(onHeldOut, "dashed red");
    scores.dots([onTraining[degree]], "blue");
    scores.dots([onHeldOut[degree]], "red");
    return {
      "Training RMSE (°C)": written(onTraining[degree][1], 2),
      "Held-out RMSE (°C)": written(onHeldOut[degree][1], 2),
    };
  };
}
