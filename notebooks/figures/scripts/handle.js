// Something on a plot that moves with a mouse, a finger or the arrow keys.

import { clamp } from "./fits.js";
import { element } from "./plot.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

// `at()` is its point, and `move(x, y)` is asked to take it to another. `step` is how far an arrow
// key moves it, and `say()` is its place in words. With `line`, all that line can be held too.
// With `jumps`, a click anywhere on the plot brings it there.
export class Handle {
  constructor(plot, redraw, { name, at, move, step, say, look = "red", line, jumps }) {
    Object.assign(this, { plot, redraw, at, move, step, say, line });
    // As a slider, it is given the arrow keys that a screen reader would otherwise keep.
    this.knob = element("div", { className: `knob ${look}`, tabIndex: 0, ariaLabel: name });
    this.knob.setAttribute("role", "slider");
    this.knob.addEventListener("keydown", (event) => this.press(event));
    this.follow(this.knob, () => this.at());
    if (line) {
      this.bar = element("div", { className: "bar" });
      this.follow(this.bar, () => this.at());
      plot.area.append(element("div", { className: "clip" }, this.bar));
    }
    if (jumps) {
      plot.picture.className = "target";
      this.follow(plot.picture, (pointer) => plot.under(pointer));
    }
    plot.area.append(this.knob);
  }

  follow(grip, startFor) {
    let shift = null;
    const drag = (event) => {
      const [x, y] = this.plot.under(event);
      if (shift) this.moveTo(x + shift[0], y + shift[1]);
    };
    grip.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      const [start, pointer] = [startFor(event), this.plot.under(event)];
      shift = [start[0] - pointer[0], start[1] - pointer[1]];
      grip.setPointerCapture(event.pointerId);
    });
    grip.addEventListener("mousedown", (event) => {
      event.preventDefault(); // or Jupyter would give the focus to the cell
      this.knob.focus({ preventScroll: true, focusVisible: false });
    });
    grip.addEventListener("pointermove", (event) => {
      // A finger that crosses the plot's background is scrolling the page.
      if (event.pointerType !== "touch" || grip !== this.plot.picture) drag(event);
    });
    grip.addEventListener("pointerup", drag);
    grip.addEventListener("lostpointercapture", () => {
      shift = null;
    });
  }

  press(event) {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const strides = event.shiftKey ? 5 : 1;
    this.moveTo(...this.at().map((value, axis) => value + arrow[axis] * this.step[axis] * strides));
  }

  moveTo(x, y) {
    this.move(clamp(x, ...this.plot.x), clamp(y, ...this.plot.y));
    this.redraw();
  }

  paint() {
    const { plot, knob } = this;
    const [x, y] = this.at();
    const [left, top] = plot.toPixels([clamp(x, ...plot.x), clamp(y, ...plot.y)]);
    knob.style.transform = `translate(${left}px, ${top}px)`;
    [knob.ariaValueMin, knob.ariaValueMax] = plot.y;
    knob.ariaValueNow = y;
    knob.ariaValueText = this.say();
    if (this.line) {
      const [from, to] = plot.x.map((end) => plot.toPixels([end, this.line(end)]));
      const [across, down] = [to[0] - from[0], to[1] - from[1]];
      const turn = `rotate(${Math.atan2(down, across)}rad)`;
      this.bar.style.transform = `translate(${from[0]}px, ${from[1]}px) ${turn}`;
      this.bar.style.width = `${Math.hypot(across, down)}px`;
    }
  }
}
