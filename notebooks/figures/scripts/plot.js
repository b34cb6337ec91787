// One pair of axes, drawn in the screen's own pixels so that its words stay readable on a phone.

import { clamp } from "./fits.js";

const { document } = globalThis;

const MARGIN = { left: 54, right: 14, top: 10, bottom: 40 };
const TALLEST = 330; // pixels, so that a whole figure fits on a small laptop's screen
const FAR = 1e6; // pixels; browsers give up on a path that goes much further

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function written(value, decimals) {
  if (!Number.isFinite(value)) return "none";
  const text = Math.abs(value) < 1e9 ? value.toFixed(decimals) : value.toExponential(1);
  return text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");
}

function roundTicks([low, high], most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * [1, 2, 5, 10].find((size) => (high - low) / (size * power) <= most);
  const ticks = [];
  for (let count = Math.ceil(low / step); count * step <= high; count++) {
    const value = count * step;
    ticks.push([value, written(value, Math.max(0, -Math.floor(Math.log10(step))))]);
  }
  return ticks;
}

// `x` and `y` are the ranges shown, and `shape` is height over width. A `look` is a list of the
// classes in figure.css, and `key` gives the words for each look.
export class Plot {
  constructor({ x, y, xLabel, yLabel, yTicks, shape = 0.72, key = {} }) {
    Object.assign(this, { x, y, xLabel, yLabel, yTicks, shape, marks: [] });
    this.picture = element("div", { ariaHidden: "true" });
    this.area = element("div", { className: "area" }, this.picture);
    const entries = Object.entries(key).map(([look, words]) => {
      const stroke = /dots/.test(look) ? "M12 6h0" : "M2 6h20";
      const innerHTML = `<svg width="24" height="12"><path class="${look}" d="${stroke}"/></svg>`;
      return element("span", { innerHTML }, words);
    });
    const legend = element("div", { className: "key", ariaHidden: "true" }, ...entries);
    this.panel = element("div", { className: "panel" }, this.area, legend);
    this.panel.style.maxWidth = `${MARGIN.left + TALLEST / shape + MARGIN.right}px`;
  }

  measure() {
    this.width = Math.max(this.area.clientWidth - MARGIN.left - MARGIN.right, 100);
    this.height = Math.round(this.width * this.shape);
  }

  toPixels([x, y]) {
    const across = ((x - this.x[0]) / (this.x[1] - this.x[0])) * this.width;
    const down = ((this.y[1] - y) / (this.y[1] - this.y[0])) * this.height;
    return [MARGIN.left + clamp(across, -FAR, FAR), MARGIN.top + clamp(down, -FAR, FAR)];
  }

  under(pointer) {
    const box = this.area.getBoundingClientRect();
    const across = (pointer.clientX - box.left - MARGIN.left) / this.width;
    const down = (pointer.clientY - box.top - MARGIN.top) / this.height;
    return [
      this.x[0] + across * (this.x[1] - this.x[0]),
      this.y[1] - down * (this.y[1] - this.y[0]),
    ];
  }

  strokes(lists, look) {
    const place = (point) => this.toPixels(point).map((pixel) => pixel.toFixed(1));
    const path = lists.map((points) => `M${points.map(place).join("L")}`).join("");
    if (!path.includes("NaN")) this.marks.push(`<path class="${look}" d="${path}"/>`);
  }

  path(points, look) {
    this.strokes([points], look);
  }

  // A stroke of no length, with round ends, is a dot.
  dots(points, look) {
    const strokes = points.map((point) => [point, point]);
    this.strokes(strokes, `dots ${look}`);
  }

  line(predict, look) {
    const ends = this.x.map((x) => [x, predict(x)]);
    this.path(ends, look);
  }

  upright(x, look) {
    const ends = this.y.map((y) => [x, y]);
    this.path(ends, look);
  }

  residuals(points, predict, look) {
    const strokes = points.map((point) => [point, [point[0], predict(point[0])]]);
    this.strokes(strokes, look);
  }

  squares(points, predict) {
    const acrossPerUp = ((this.x[1] - this.x[0]) * this.height) /
      ((this.y[1] - this.y[0]) * this.width);
    for (const [x, y] of points) {
      const top = predict(x);
      const far = x + (top - y) * acrossPerUp;
      const corners = [x, far, far, x, x].map((across, i) => [across, [y, y, top, top, y][i]]);
      this.path(corners, "square");
    }
    this.residuals(points, predict, "red");
  }

  label(point, words) {
    this.marks.push(this.text(this.toPixels(point), words, "middle"));
  }

  text([x, y], words, anchor, turn = 0) {
    const safe = element("span", {}, words).innerHTML;
    const place = `translate(${x} ${y}) rotate(${turn})`;
    return `<text transform="${place}" text-anchor="${anchor}" dy="0.35em">${safe}</text>`;
  }

  paint() {
    const { left, top } = MARGIN;
    const { width, height } = this;
    const axes = [];
    for (const [value, words] of roundTicks(this.x, width / 40)) {
      const [x] = this.toPixels([value, 0]);
      axes.push(`<path class="grid" d="M${x} ${top}v${height}"/>`);
      axes.push(this.text([x, top + height + 12], words, "middle"));
    }
    for (const [value, words] of this.yTicks ?? roundTicks(this.y, height / 28)) {
      const [, y] = this.toPixels([0, value]);
      axes.push(`<path class="grid" d="M${left} ${y}h${width}"/>`);
      axes.push(this.text([left - 5, y], words, "end"));
    }
    axes.push(`<path class="thin grey" d="M${left} ${top}v${height}h${width}"/>`);
    axes.push(this.text([left + width / 2, top + height + 31], this.xLabel, "middle"));
    axes.push(this.text([8, top + height / 2], this.yLabel, "middle", -90));
    const frame = `x="${left}" y="${top}" width="${width}" height="${height}"`;
    const drawing = `<svg width="100%" height="${top + height + MARGIN.bottom}">${axes.join("")}
      <svg class="marks" ${frame} viewBox="${left} ${top} ${width} ${height}"></svg></svg>`;
    // Laying out the axes' words is the slow part, and they seldom change.
    if (drawing !== this.axes) this.picture.innerHTML = this.axes = drawing;
    this.picture.querySelector(".marks").innerHTML = this.marks.join("");
    this.marks = [];
  }
}
