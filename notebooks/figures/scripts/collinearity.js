// Unit 7: two predictors of any correlation, and the coefficients that many refits give them.

import { pair, sd } from "./fits.js";
import { written } from "./plot.js";

// `first` and `other` are perpendicular columns. `along` and `across` are how much of each of
// them the noise holds, in each refit.
export function build(figure, { first, other, along, across }) {
  const state = figure.start({ r: 0 }, "Move the slider towards 1, and then towards −1.");
  const predictors = figure.plot({
    x: [-5, 5],
    y: [-3.5, 3.5],
    xLabel: "x₁ (standard units)",
    yLabel: "x₂ (standard units)",
    shape: 0.7,
  });
  const fits = figure.plot({
    x: [-6, 8],
    y: [-3.9, 5.9],
    xLabel: "b₁ (y per standard unit)",
    yLabel: "b₂ (y per standard unit)",
    shape: 0.7,
    key: { "dots small red": `${along.length} fits`, "dots solid": "The truth" },
  });
  figure.slider("r", { min: -0.99, max: 0.99, step: 0.01, decimals: 2 });

  return () => {
    const { r } = state;
    const leftover = Math.sqrt(1 - r ** 2);
    const second = first.map((x, i) => r * x + leftover * other[i]);
    const b1 = along.map((noise, i) => 1 + noise - (r * across[i]) / leftover);
    const b2 = across.map((noise) => 1 + noise / leftover);
    predictors.dots(pair(first, second), "blue");
    fits.dots(pair(b1, b2), "small red");
    fits.dots([[1, 1]], "solid");
    return {
      "SD of b₁": written(sd(b1), 2),
      "SD of b₁ + b₂": written(sd(b1.map((b, i) => b + b2[i])), 2),
    };
  };
}
