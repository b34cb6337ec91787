// Unit 4: one line, scored on its training data and on fresh test data.

import { fitLine, mse, spaced } from "./fits.js";
import { written } from "./plot.js";

// `noise` has a row for each seed. The training points take from it first.
export function build(figure, { count, seed, planted, noise, tested }) {
  const state = figure.start({ count, seed }, "Each seed gives a new trial.");
  const truth = (weeks) => planted[0] * weeks + planted[1];
  const axes = { x: [0, 11], y: [0, 30], xLabel: "Age (weeks)", yLabel: "Height (cm)" };
  const left = figure.plot({ ...axes, key: { "dots blue": "Training", red: "Fitted" } });
  const right = figure.plot({ ...axes, key: { "dots green": "Test", "thin dashed": "Planted" } });
  figure.slider("count", { label: "Points", min: 2, max: noise[0].length - tested });
  figure.slider("seed", { label: "Seed", min: 1, max: noise.length });

  function seedlings(howMany, used) {
    const draws = noise[state.seed - 1].slice(used);
    return spaced(1, 10, howMany).map((weeks, i) => [weeks, truth(weeks) + draws[i]]);
  }

  return () => {
    const training = seedlings(state.count, 0);
    const test = seedlings(tested, state.count);
    const { predict } = fitLine(training);
    left.dots(training, "blue");
    right.dots(test, "green");
    for (const plot of [left, right]) {
      plot.line(truth, "thin dashed");
      plot.line(predict, "red");
    }
    return {
      "Training RMSE (cm)": written(Math.sqrt(mse(training, predict)), 2),
      "Test RMSE (cm)": written(Math.sqrt(mse(test, predict)), 2),
    };
  };
}
