// A view's canvas: draws a picture with its overlay, and lets the user zoom and pan.

const MOST_ZOOM = 16;
const WHEEL_PIXELS_TO_DOUBLE = 300;
const PINCH_PIXELS_TO_DOUBLE = 70;
const PIXELS_A_LINE = 30;
const DRAG_PIXELS = 4;
const REST_MS = 250;

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export class Screen {
  zoom = 1;
  /** `(context, {time, width, height, pixel})`, called over each picture that is drawn. */
  overlay = null;
  #element;
  #canvas = document.createElement("canvas");
  #message = document.createElement("p");
  #observer = new ResizeObserver(() => this.draw());
  #picture = null;
  #size = null;
  /** The point of the picture that is in the middle, in shares of its sides. */
  #centre = { x: 0.5, y: 0.5 };
  #drag = null;
  #resting = 0;

  constructor(element) {
    this.#element = element;
    this.#message.className = "player-message";
    this.#message.setAttribute("role", "status");
    this.#canvas.className = "player-canvas";
    element.classList.add("player-view");
    element.prepend(this.#canvas, this.#message);
    this.#observer.observe(this.#canvas);
    this.#listen();
  }

  /** Show `{time, frame, piece, stillUrl}` of a footage of `{width, height}`; or nothing. */
  show(picture, size) {
    this.#picture?.frame.close();
    this.#picture = picture && { ...picture, frame: picture.frame.clone() };
    this.#size = size;
    this.draw();
  }

  say(state, text) {
    this.#element.dataset.state = state;
    this.#message.textContent = text;
  }

  /** Zoom by `factor`, holding the point that is (x, y) CSS pixels from the middle. */
  zoomBy(factor, x = 0, y = 0) {
    this.#shift(-x, -y);
    this.zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    this.#shift(x, y);
    this.#element.toggleAttribute("data-zoomed", this.zoom > 1);
    this.draw();
  }

  /** Look further right and down, by shares of the element's sides. */
  panBy(right, down) {
    this.#shift(-right * this.#canvas.clientWidth, -down * this.#canvas.clientHeight);
    this.draw();
  }

  draw() {
    clearTimeout(this.#resting);
    const canvas = this.#canvas;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.clearRect(0, 0, width, height);
    if (!this.#picture || !width || !height) return;
    this.#holdInside();
    const size = this.#size;
    const scale = this.#scale();
    context.save();
    context.translate(width / 2, height / 2);
    context.scale(scale * devicePixelRatio, scale * devicePixelRatio);
    context.translate(-this.#centre.x * size.width, -this.#centre.y * size.height);
    if (this.#picture.still) context.drawImage(this.#picture.still, 0, 0, size.width, size.height);
    else drawUpright(context, this.#picture, size);
    try {
      const { time } = this.#picture;
      this.overlay?.(context, { time, width: size.width, height: size.height, pixel: 1 / scale });
    } catch (error) {
      reportError(error); // playback goes on without it
    }
    context.restore();
    this.#resting = setTimeout(() => this.#sharpen(scale * devicePixelRatio), REST_MS);
  }

  destroy() {
    this.show(null);
    this.#observer.disconnect();
    this.#canvas.remove();
    this.#message.remove();
  }

  /** Large video is encoded smaller. Where that would show, a frame at rest gets all its detail. */
  #sharpen(scale) {
    const picture = this.#picture;
    const { frame, piece } = picture;
    const kept = frame.displayHeight / piece.size[1];
    if (piece.copied || picture.asked || kept > 0.95 || kept >= scale) return;
    picture.asked = true;
    const still = Object.assign(new Image(), { src: picture.stillUrl });
    still.onload = () => {
      picture.still = still;
      this.draw();
    };
  }

  /** CSS pixels to one of the picture. */
  #scale() {
    const { clientWidth, clientHeight } = this.#canvas;
    return this.zoom * Math.min(clientWidth / this.#size.width, clientHeight / this.#size.height);
  }

  /** Move the picture by CSS pixels. */
  #shift(x, y) {
    const scale = this.#size && this.#scale();
    if (!scale) return;
    this.#centre.x -= x / (scale * this.#size.width);
    this.#centre.y -= y / (scale * this.#size.height);
  }

  #holdInside() {
    const held = (centre, room, side) => {
      const half = Math.min(0.5, room / (2 * side * this.#scale()));
      return clamp(centre, half, 1 - half);
    };
    this.#centre = {
      x: held(this.#centre.x, this.#canvas.clientWidth, this.#size.width),
      y: held(this.#centre.y, this.#canvas.clientHeight, this.#size.height),
    };
  }

  #listen() {
    const canvas = this.#canvas;
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      this.#drag = { x: event.clientX, y: event.clientY, distance: 0 };
      if (this.zoom > 1 && event.button === 0) canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) this.#dragTo(event.clientX, event.clientY);
    });
    // The page may give a click a meaning, which the end of a drag should not have.
    canvas.addEventListener("click", (event) => {
      if (this.#drag?.distance > DRAG_PIXELS) event.stopPropagation();
    });
  }

  #wheel(event) {
    event.preventDefault();
    const pixels =
      event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_A_LINE);
    const toDouble = event.ctrlKey ? PINCH_PIXELS_TO_DOUBLE : WHEEL_PIXELS_TO_DOUBLE;
    const { clientWidth, clientHeight } = this.#canvas;
    const [x, y] = [event.offsetX - clientWidth / 2, event.offsetY - clientHeight / 2];
    this.zoomBy(2 ** (-pixels / toDouble), x, y);
  }

  #dragTo(x, y) {
    const [right, down] = [x - this.#drag.x, y - this.#drag.y];
    this.#drag = { x, y, distance: this.#drag.distance + Math.hypot(right, down) };
    this.#shift(right, down);
    this.draw();
  }
}

/** A part of another shape than its recording gets bars, as in the reader. */
function drawUpright(context, { frame, piece }, { width, height }) {
  const fit = Math.min(width / piece.size[0], height / piece.size[1]);
  const sides = piece.size.map((side) => side * fit);
  const [across, down] = piece.quarter_turns % 2 ? sides.reverse() : sides;
  context.save();
  context.translate(width / 2, height / 2);
  context.rotate((-piece.quarter_turns * Math.PI) / 2);
  context.scale(1, piece.mirrored ? -1 : 1);
  context.drawImage(frame, -across / 2, -down / 2, across, down);
  context.restore();
}
