// The arithmetic that the figures share. A point is [x, y].

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const snap = (value, step) => Number((Math.round(value / step) * step).toFixed(9));
export const pair = (xs, ys) => xs.map((x, i) => [x, ys[i]]);

export function spaced(low, high, count) {
  return Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));
}

export function sd(values) {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

export function mse(points, predict) {
  return mean(points.map(([x, y]) => (y - predict(x)) ** 2));
}

// The least-squares line. What the points leave undecided is NaN.
export function fitLine(points) {
  const xs = points.map(([x]) => x);
  const ys = points.map(([, y]) => y);
  const [meanX, meanY, sdX, sdY] = [mean(xs), mean(ys), sd(xs), sd(ys)];
  const covariance = mean(points.map(([x, y]) => (x - meanX) * (y - meanY)));
  const slope = sdX > 1e-9 ? covariance / sdX ** 2 : Number.NaN;
  const r = sdY > 1e-9 ? (slope * sdX) / sdY : Number.NaN;
  const intercept = meanY - slope * meanX;
  const predict = (x) => slope * x + intercept;
  return { slope, intercept, r, predict, meanX, meanY, sdX, mse: mse(points, predict) };
}

// Every [slope, intercept] whose MSE is `level`. They lie on an ellipse round the best line.
export function contour(best, level) {
  const radius = Math.sqrt(level - best.mse);
  return spaced(0, 2 * Math.PI, 160).map((angle) => {
    const tilt = (radius * Math.cos(angle)) / best.sdX;
    return [best.slope + tilt, best.intercept + radius * Math.sin(angle) - tilt * best.meanX];
  });
}

// The least-squares polynomial of each degree up to `top`, as its heights at `places`.
// Gram-Schmidt keeps the digits that the normal equations would lose.
export function fitPolynomials(points, top, places) {
  const xs = [...points.map(([x]) => x), ...places];
  const dot = (u, v) => sum(points.map((_, i) => u[i] * v[i]));
  const ys = points.map(([, y]) => y);
  const basis = [];
  const fits = [];
  let heights = xs.map(() => 0);
  for (let degree = 0; degree <= top; degree++) {
    let column = xs.map((x, i) => (degree ? x * basis[degree - 1][i] : 1));
    for (const earlier of basis) {
      const overlap = dot(column, earlier);
      column = column.map((value, i) => value - overlap * earlier[i]);
    }
    const length = Math.sqrt(dot(column, column));
    basis.push(column.map((value) => value / length));
    const coefficient = dot(ys, basis[degree]);
    heights = heights.map((height, i) => height + coefficient * basis[degree][i]);
    fits.push(heights.slice(points.length));
  }
  return fits;
}
