// Each <figure> carries the raw texels of one plane. They are unpacked and drawn once it scrolls into view.
const SIDE = 320; // of a pane, in CSS pixels
const MOST_ZOOM = 80;
const TOLERATED = 1, BEYOND = 2;
const ARRAYS = {
  bool: Uint8Array, uint8: Uint8Array, int8: Int8Array, uint16: Uint16Array, int16: Int16Array,
  uint32: Uint32Array, int32: Int32Array, uint64: BigUint64Array, int64: BigInt64Array,
  float16: Uint16Array, float32: Float32Array, float64: Float64Array,
};
const WHITE = { bool: 1, uint8: 255 };

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function halfToNumber(bits) {
  const exponent = (bits >> 10) & 31, fraction = (bits & 1023) / 1024, sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

async function unpack(text, dtype) {
  const binary = atob(text), bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const values = new ARRAYS[dtype](await new Response(stream).arrayBuffer());
  return dtype === "float16" ? Float32Array.from(values, halfToNumber) : values;
}

// The shortest text that reads back as the same value.
function spelled(value, dtype) {
  if (Object.is(value, -0)) return "-0";
  if (dtype === "float32" && Number.isFinite(value)) {
    for (let digits = 1; digits <= 9; digits++) {
      const rounded = Number(value.toPrecision(digits));
      if (Math.fround(rounded) === value) return String(rounded);
    }
  }
  return String(value);
}

class Viewer {
  constructor(figure, facts, arrays) {
    Object.assign(this, facts, arrays);
    [this.width, this.height] = facts.size;
    this.channels = facts.letters.length;
    this.roles = ["expected", "actual"].filter((role) => arrays[role]);
    this.range = this.findRange();
    this.panes = {};
    this.values = element("pre", { className: "values" });
    this.slider = element("input", { type: "range", max: SIDE, ariaLabel: "slider", oninput: () => this.draw() });
    this.slider.value = SIDE / 2;
    const names = this.states ? [...this.roles, "difference", "slider"] : this.roles;
    figure.append(this.controls(), element("div", { className: "panes" }, ...names.map((name) => this.pane(name))), this.values);
    this.paint();
    this.fit();
    this.showValues(...this.focus);
  }

  // The values drawn as black and as white: 0 and 1 for floats, unless the data go further.
  findRange() {
    if (this.dtype in WHITE) return [0, WHITE[this.dtype]];
    let low = 0, high = 1;
    for (const role of this.roles) {
      for (const stored of this[role]) {
        const value = Number(stored);
        if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
      }
    }
    return [low, high];
  }

  controls() {
    const button = (label, onclick) => element("button", { onclick }, label);
    const colours = [...this.letters].filter((letter) => letter !== "a").sort().reverse().join("");
    const choices = new Set([colours, ...(this.channels === 4 ? ["rgba"] : []), ...this.letters]);
    choices.delete("");
    const repaint = () => { this.paint(); this.draw(); };
    this.shown = element("select", { onchange: repaint }, ...[...choices].map((choice) => element("option", {}, choice)));
    this.exposure = element("input", { type: "range", min: -8, max: 16, value: 0, onchange: repaint });
    this.zoomLabel = element("span", { className: "zoom" });
    const zoomBy = (factor) => () => this.zoomAbout(SIDE / 2, SIDE / 2, factor);
    return element(
      "div", { className: "controls" },
      element("span", {}, button("Zoom out", zoomBy(0.5)), " ", button("Zoom in", zoomBy(2)), " ", button("Fit", () => this.fit()), " ",
        this.states ? button("Go to difference", () => this.goToFocus()) : "", " ", this.zoomLabel),
      element("label", { hidden: this.channels === 1 }, "Channels ", this.shown),
      element("label", {}, "Exposure ", this.exposure),
      "Drag to pan; Ctrl + wheel zooms.",
    );
  }

  pane(name) {
    const canvas = element("canvas", { width: SIDE, height: SIDE, className: name });
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => {
      if (event.buttons) {
        this.left += event.movementX;
        this.top += event.movementY;
        this.draw();
      }
      this.showValues(Math.floor((event.offsetX - this.left) / this.zoom), Math.floor((event.offsetY - this.top) / this.zoom));
    };
    canvas.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomAbout(event.offsetX, event.offsetY, event.deltaY < 0 ? 2 : 0.5);
    };
    this.panes[name] = canvas;
    const label = { difference: "difference: red fails, blue is tolerated", slider: "expected | actual" }[name] ?? name;
    return element("div", { className: "pane" }, label, canvas, name === "slider" ? this.slider : "");
  }

  paint() {
    this.pictures = Object.fromEntries(this.roles.map((role) => [role, this.picture(this.texelColours(this[role]))]));
    if (this.states) this.pictures.difference = this.difference ??= this.picture(this.differenceColours());
  }

  picture(colours) {
    const canvas = element("canvas", { width: this.width, height: this.height });
    canvas.getContext("2d").putImageData(new ImageData(colours, this.width, this.height), 0, 0);
    return canvas;
  }

  texelColours(values) {
    const choice = this.shown.value, [low, high] = this.range;
    const letters = choice.length === 1 ? choice.repeat(3) : choice;
    const colours = new Uint8ClampedArray(4 * this.width * this.height);
    for (let out = 0; out < 4; out++) {
      const channel = this.letters.indexOf(letters[out]);
      const scale = (255 / (high - low)) * (out < 3 ? 2 ** this.exposure.value : 1);
      for (let texel = 0; texel < this.width * this.height; texel++) {
        const value = channel < 0 ? (out < 3 ? low : high) : Number(values[texel * this.channels + channel]);
        colours[4 * texel + out] = (value - low) * scale;
      }
    }
    return colours;
  }

  // Brightness follows the error, from a floor that keeps the smallest one visible.
  differenceColours() {
    const errors = new Float64Array(this.states.length);
    let largest = Number.MIN_VALUE;
    for (let i = 0; i < this.actual.length; i++) {
      const texel = Math.floor(i / this.channels), error = Math.abs(Number(this.actual[i] - this.expected[i]));
      if (error > errors[texel]) errors[texel] = error;
      if (error > largest && error < Infinity) largest = error;
    }
    const colours = new Uint8ClampedArray(4 * errors.length);
    this.states.forEach((state, texel) => {
      const share = Math.min(1, errors[texel] / largest), bright = 130 + 125 * share;
      if (state === BEYOND) [colours[4 * texel], colours[4 * texel + 1]] = [bright, 70 * share];
      if (state === TOLERATED) [colours[4 * texel + 2], colours[4 * texel + 1]] = [bright, 90];
      colours[4 * texel + 3] = 255;
    });
    return colours;
  }

  fit() {
    const zoom = SIDE / Math.max(this.width, this.height);
    this.centre(this.width / 2, this.height / 2, Math.min(MOST_ZOOM, zoom < 2 ? zoom : Math.floor(zoom)));
  }

  goToFocus() {
    this.centre(this.focus[0] + 0.5, this.focus[1] + 0.5, Math.max(this.zoom, 16));
    this.showValues(...this.focus);
  }

  centre(x, y, zoom) {
    [this.zoom, this.left, this.top] = [zoom, Math.round(SIDE / 2 - x * zoom), Math.round(SIDE / 2 - y * zoom)];
    this.draw();
  }

  // Powers of two, so that every texel is drawn the same size.
  zoomAbout(x, y, factor) {
    const zoom = Math.max(1 / 16, Math.min(MOST_ZOOM, 2 ** Math.round(Math.log2(this.zoom * factor))));
    this.left = Math.round(x - ((x - this.left) * zoom) / this.zoom);
    this.top = Math.round(y - ((y - this.top) * zoom) / this.zoom);
    this.zoom = zoom;
    this.draw();
  }

  draw() {
    this.zoomLabel.textContent = `${Number(this.zoom.toPrecision(3))}×`;
    for (const [name, canvas] of Object.entries(this.panes)) {
      const context = canvas.getContext("2d"), split = Number(this.slider.value);
      context.reset();
      context.imageSmoothingEnabled = false;
      if (name === "slider") {
        this.drawPart(context, "expected", 0, split);
        this.drawPart(context, "actual", split, SIDE);
        context.fillStyle = "white";
        context.fillRect(split, 0, 1, SIDE);
      } else {
        this.drawPart(context, name, 0, SIDE);
      }
      if (name === "difference") this.ringFocus(context);
    }
  }

  drawPart(context, name, from, to) {
    context.save();
    context.rect(from, 0, to - from, SIDE);
    context.clip();
    context.drawImage(this.pictures[name], this.left, this.top, this.width * this.zoom, Math.max(1, this.height * this.zoom));
    context.restore();
    context.beginPath();
  }

  // A lone texel can vanish from a shrunken picture.
  ringFocus(context) {
    const [x, y] = this.focus.map((index) => (index + 0.5) * this.zoom);
    context.strokeStyle = "yellow";
    context.arc(this.left + x, this.top + y, this.zoom * 0.75 + 6, 0, 2 * Math.PI);
    context.stroke();
  }

  showValues(x, y) {
    if (x < 0 || y < 0 || x >= this.width || y >= this.height) return;
    const texel = y * this.width + x, start = texel * this.channels;
    const state = this.states ? `: ${["the same", "tolerated", "different"][this.states[texel]]}` : "";
    const rows = this.roles.map((role) => {
      const values = Array.from(this[role].subarray(start, start + this.channels), (value) => spelled(value, this.dtype));
      return `${role.padEnd(8)} ${values.join(", ")}`;
    });
    this.values.textContent = [`x=${x + this.origin[0]}, y=${y + this.origin[1]}${state}`, ...rows].join("\n");
  }
}

async function open(figure) {
  const facts = JSON.parse(figure.querySelector("script").textContent), arrays = {};
  for (const [role, dtype] of [["expected", facts.dtype], ["actual", facts.dtype], ["states", "uint8"]]) {
    if (facts[role]) arrays[role] = await unpack(facts[role], dtype);
  }
  new Viewer(figure, facts, arrays);
}

const observer = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    observer.unobserve(target);
    open(target);
  }
}, { rootMargin: "800px" });
document.querySelectorAll("figure").forEach((figure) => observer.observe(figure));
