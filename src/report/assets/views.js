// A view is a plain canvas that copies the stage's picture, and only while it is on the screen.
"use strict";

/** The turn and the zoom that all views share. */
const viewpoint = {
  turn: new THREE.Quaternion(),
  zoom: 1,

  reset() {
    // Read by columns, the rows of the stored matrix give the same rotation of column vectors.
    const axes = [0, 3, 6].map((at) => new THREE.Vector3().fromArray(results.view.rotation, at));
    this.turn.setFromRotationMatrix(new THREE.Matrix4().makeBasis(...axes));
    this.zoom = 1;
    View.redrawAll();
  },

  /** By angles in radians: the near side moves right and down. */
  rotate(right, down) {
    const axis = new THREE.Vector3(down, right, 0).normalize();
    const step = new THREE.Quaternion().setFromAxisAngle(axis, Math.hypot(right, down));
    this.turn.premultiply(step).normalize();
    View.redrawAll();
  },

  magnify(factor) {
    this.zoom = Math.min(Math.max(this.zoom * factor, 0.5), 6);
    View.redrawAll();
  },
};

const halfTurn = new THREE.Quaternion(0, 1, 0, 0);
const nextFrame = () => new Promise(requestAnimationFrame);

class View {
  static all = [];
  static queue = new Set();
  static isPainting = false;

  static redrawAll() {
    for (const view of View.all) view.redraw();
  }

  /** In turn, and with pauses, so that a slow renderer does not hold up the page. */
  static async paintQueue() {
    if (View.isPainting) return;
    View.isPainting = true;
    try {
      let pauseAt = 0;
      for (const view of View.queue) {
        if (performance.now() > pauseAt) {
          await nextFrame();
          pauseAt = performance.now() + 25;
        }
        View.queue.delete(view);
        if (view.isVisible) await view.paint();
      }
    } finally {
      View.isPainting = false;
    }
  }

  /** `fromBehind` shows the other side. onPick(tint) hears of a click on the surface. */
  constructor({ fromBehind = false, onPick } = {}) {
    this.fromBehind = fromBehind;
    this.style = {};
    this.canvas = html("canvas", { width: 1, height: 1, role: "img", tabindex: 0 });
    this.node = box("view", stage ? this.canvas : html("p", {}, "This 3D view needs WebGL."));
    if (!stage) return;
    View.all.push(this);
    steerWith(this.canvas, async (x, y) => onPick?.(await this.pick(x, y)));
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    new IntersectionObserver((changes) => {
      this.isVisible = changes.at(-1).isIntersecting;
      if (this.canvas.ariaBusy === "true") this.redraw();
    }, { rootMargin: "100px" }).observe(this.canvas);
  }

  /** `load` makes the surface, and is not called until it is needed. */
  show(description, load, style = this.style) {
    this.canvas.setAttribute("aria-label", description);
    this.surface?.then(({ geometry }) => geometry.dispose());
    this.surface = undefined;
    this.load = load;
    this.restyle(style);
  }

  restyle(style) {
    this.style = style;
    this.redraw();
  }

  redraw() {
    if (!this.load) return;
    this.canvas.ariaBusy = "true";
    if (!this.isVisible) return;
    View.queue.add(this);
    View.paintQueue();
  }

  /** Calls `use` while the stage holds this view's surface. */
  async onStage(use) {
    const surface = await (this.surface ??= this.load());
    const turn = viewpoint.turn.clone();
    stage.pose(surface, this.fromBehind ? turn.premultiply(halfTurn) : turn, viewpoint.zoom);
    return use();
  }

  paint() {
    return this.onStage(() => {
      const side = Math.max(1, Math.round(this.canvas.clientWidth * devicePixelRatio));
      this.canvas.width = this.canvas.height = side;
      this.canvas.getContext("2d").drawImage(stage.render(side, this.style), 0, 0);
      this.canvas.ariaBusy = String(View.queue.has(this) || !this.surface);
    });
  }

  drawOn(context, left, side) {
    return this.onStage(() => context.drawImage(stage.render(side, this.style), left, 0));
  }

  pick(x, y) {
    return this.onStage(() => stage.tintAt(x, y));
  }
}
