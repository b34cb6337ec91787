// A live figure: its state, its plots and controls, and the numbers that it reads out.

import { clamp, snap } from "./fits.js";
import { Handle } from "./handle.js";
import { element, Plot, written } from "./plot.js";

const { customElements, HTMLElement, requestAnimationFrame, ResizeObserver } = globalThis;

class Figure {
  constructor(root) {
    Object.assign(this, { plots: [], handles: [], sliders: {}, waiting: false });
    this.readings = element("dl", {});
    this.panels = element("div", { className: "panels" });
    this.controls = element("div", { className: "controls" });
    this.advice = element("p", {});
    this.spoken = element("div", { className: "unseen", ariaLive: "polite" });
    const reset = element("button", { type: "button" }, "Start again");
    reset.addEventListener("click", () => {
      Object.assign(this.state, structuredClone(this.first));
      this.changed();
    });
    const foot = element("div", { className: "foot" }, this.advice, reset);
    const parts = [this.readings, this.panels, this.controls, foot, this.spoken];
    root.append(element("div", { className: "figure" }, ...parts));
  }

  // `state` holds all that the reader can change.
  start(state, advice) {
    this.state = state;
    this.first = structuredClone(state);
    this.advice.textContent = advice;
    return state;
  }

  plot(options) {
    const plot = new Plot(options);
    this.plots.push(plot);
    this.panels.append(plot.panel);
    return plot;
  }

  handle(plot, options) {
    this.handles.push(new Handle(plot, () => this.changed(), options));
  }

  slider(name, { label = name, min, max, step = 1, decimals = 0, say }) {
    const input = element("input", { type: "range", min, max, step, ariaLabel: label });
    const shown = element("span", { ariaHidden: "true" });
    input.addEventListener("input", () => {
      this.state[name] = input.valueAsNumber;
      this.changed();
    });
    const inWords = say ?? ((value) => written(value, decimals));
    this.sliders[name] = { input, shown, min, max, step, inWords };
    this.controls.append(element("label", {}, element("span", {}, label), input, shown));
  }

  // Gives a slider the nearest value that it can take.
  slide(name, value) {
    const { min, max, step } = this.sliders[name];
    this.state[name] = clamp(snap(value, step), min, max);
  }

  changed() {
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      this.spoken.textContent = this.said; // once the hand rests, and not at every frame
    }, 500);
    if (this.waiting) return;
    this.waiting = true;
    requestAnimationFrame(() => this.paint());
  }

  paint() {
    this.waiting = false;
    for (const plot of this.plots) plot.measure();
    const readings = Object.entries(this.draw());
    for (const part of [...this.plots, ...this.handles]) part.paint();
    for (const [name, { input, shown, inWords }] of Object.entries(this.sliders)) {
      input.value = this.state[name];
      input.ariaValueText = shown.textContent = inWords(this.state[name]);
    }
    const tile = ([name, value]) =>
      element("div", {}, element("dt", {}, name), element("dd", {}, value));
    this.readings.replaceChildren(...readings.map(tile));
    this.said = readings.map((reading) => reading.join(" ")).join(". ");
  }
}

// `build(figure, numbers)` lays a figure out. It returns the function that draws each frame,
// which in turn returns the readings to show.
export function define(tag, style, build) {
  class LiveFigure extends HTMLElement {
    connectedCallback() {
      if (this.shadowRoot) return;
      const root = this.attachShadow({ mode: "open" }); // keeps the page's styles out
      root.append(element("style", {}, style));
      // JupyterLab would take the arrow keys. It keeps its own for saving and running.
      addEventListener("keydown", ({ ctrlKey, metaKey, shiftKey, key }) => {
        const isJupyters = ctrlKey || metaKey || (shiftKey && key === "Enter");
        this.toggleAttribute("data-lm-suppress-shortcuts", !isJupyters);
      }, { capture: true });
      const figure = new Figure(root);
      figure.draw = build(figure, JSON.parse(this.dataset.numbers));
      figure.paint();
      new ResizeObserver(() => requestAnimationFrame(() => figure.paint())).observe(this);
    }
  }
  if (!customElements.get(tag)) customElements.define(tag, LiveFigure);
}
