// Surfaces, and the one WebGL context that draws them all: browsers allow only a few contexts.
"use strict";

const boneColour = [0.95, 0.9, 0.81];
const maskedColour = [0.8, 0.8, 0.8];

/** How a surface is coloured; the numbers are the shader's. */
const Paint = { bone: 0, vertexColours: 1, places: 2, placesAndGrid: 3 };

const vertexShader = `
  attribute vec3 tint; // A colour, or a place on the typical specimen.
  varying vec3 vTint;
  varying vec3 vNormal;
  varying vec3 vPosition;
  void main() {
    vTint = tint;
    vNormal = normalMatrix * normal;
    vPosition = (modelViewMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * vec4(vPosition, 1.0);
  }`;

const fragmentShader = `
  uniform int paint;
  uniform vec3 bone;
  uniform vec3 extents;
  uniform vec4 spot; // A place, and a radius.
  varying vec3 vTint;
  varying vec3 vNormal;
  varying vec3 vPosition;

  // Blue to orange along the longest axis and dark to light along the next, which everyone sees;
  // red and green only add to them.
  vec3 placeColour(vec3 place) {
    vec3 p = clamp(1.15 * place / extents, -1.0, 1.0);
    return vec3(0.64, 0.68, 0.66) + p.x * vec3(0.36, 0.05, -0.40) + p.y * vec3(0.13, 0.21, 0.10) +
           p.z * vec3(0.13, -0.08, 0.10);
  }

  float gridLine(vec3 place) {
    vec3 cells = place / 0.05;
    vec3 pixels = abs(fract(cells) - 0.5) / max(fwidth(cells), 1e-4);
    float halfWidth = max(0.5, 0.02 / length(fwidth(cells)));
    float nearest = min(pixels.x, min(pixels.y, pixels.z));
    return 1.0 - smoothstep(halfWidth - 0.5, halfWidth + 0.6, nearest);
  }

  vec3 surfaceColour() {
    if (paint == 0) return bone;
    if (paint == 1) return vTint;
    vec3 colour = placeColour(vTint);
    if (paint == 3) colour *= 1.0 - 0.42 * gridLine(vTint);
    float away = distance(vTint, spot.xyz);
    return away < spot.w ? vec3(away < 0.62 * spot.w ? 0.05 : 1.1) : colour;
  }

  void main() {
    vec3 facet = normalize(cross(dFdx(vPosition), dFdy(vPosition)));
    vec3 n = normalize(vNormal);
    // A coarsened mesh has small folds, whose backs must not pass for the inside.
    bool inside = !gl_FrontFacing && n.z < 0.0;
    if (inside) n = -n;
    // At the rim of a thin plate the vertices' normals cancel, and the facet knows better.
    n = normalize(mix(facet, n, smoothstep(0.2, 0.8, dot(n, facet))));
    vec3 key = normalize(vec3(-0.45, 0.6, 0.66));
    float lit = 0.5 + 0.5 * dot(n, key);
    float light = 0.27 + 0.54 * lit * lit + 0.26 * max(n.z, 0.0);
    if (paint != 0) light = 0.22 + 0.8 * light; // Shadows must not pass for values.
    float gloss = 0.07 * pow(max(dot(n, normalize(key + vec3(0.0, 0.0, 1.0))), 0.0), 40.0);
    gl_FragColor = vec4(surfaceColour() * light * (inside ? 0.8 : 1.0) + gloss, 1.0);
  }`;

/** Triangles to draw. `radius` is that of the ball about the origin which fills a view. */
function surfaceOf(positions, faces, tints, radius) {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
  geometry.setAttribute("tint", new THREE.BufferAttribute(tints, 3));
  geometry.setIndex(new THREE.BufferAttribute(Uint16Array.from(faces), 1));
  geometry.computeVertexNormals();
  return { geometry, radius };
}

/** The length of each row of three. */
function lengthsOf(vectors) {
  return Float32Array.from({ length: vectors.length / 3 }, (_, i) =>
    Math.hypot(vectors[3 * i], vectors[3 * i + 1], vectors[3 * i + 2]));
}

/** At the scale of the others, unless it would not fit. */
async function specimenSurface({ mesh }) {
  const [positions, faces, places] =
    await Promise.all([mesh.positions, mesh.faces, mesh.places].map(unpack));
  const radius = Math.max(1.08 * results.view.radius, 1.02 * extent(lengthsOf(positions))[1]);
  return surfaceOf(positions, faces, places, radius);
}

/** The mean shape, moved by `displacement` and coloured by colourOf(vertex), if they are given. */
async function meanSurface({ displacement, colourOf } = {}) {
  const { atlas } = results;
  const [mean, faces] = await Promise.all([atlas.positions, atlas.faces].map(unpackOnce));
  const tints = new Float32Array(mean.length);
  for (let vertex = 0; 3 * vertex < mean.length; ++vertex) {
    tints.set(colourOf?.(vertex) ?? boneColour, 3 * vertex);
  }
  const positions = displacement ? mean.map((value, i) => value + displacement[i]) : mean;
  return surfaceOf(positions, faces, tints, 1.1 * extent(lengthsOf(mean))[1]);
}

class Stage {
  /** Nothing where the browser has no WebGL. */
  static create() {
    const canvas = html("canvas");
    const context = canvas.getContext("webgl", { antialias: true });
    return context && new Stage(new THREE.WebGLRenderer({ canvas, context, alpha: true }));
  }

  constructor(renderer) {
    this.renderer = renderer;
    this.uniforms = {
      paint: { value: Paint.bone },
      bone: { value: boneColour },
      extents: { value: results.view.extents },
      spot: { value: [0, 0, 0, 0] },
    };
    const material = new THREE.ShaderMaterial({
      vertexShader,
      fragmentShader,
      uniforms: this.uniforms,
      side: THREE.DoubleSide,
      extensions: { derivatives: true },
    });
    this.mesh = new THREE.Mesh(undefined, material);
    this.scene = new THREE.Scene().add(this.mesh);
    // No perspective, so that proportions can be compared.
    this.camera = new THREE.OrthographicCamera(-1, 1, 1, -1, -20, 20);
  }

  pose(surface, turn, zoom) {
    this.mesh.geometry = surface.geometry;
    this.mesh.quaternion.copy(turn);
    this.mesh.scale.setScalar(zoom / surface.radius);
    this.mesh.updateMatrixWorld();
  }

  /** The posed surface on a square canvas, which holds it until the caller next waits. */
  render(side, { paint = Paint.bone, spot }) {
    const canvas = this.renderer.domElement;
    if (canvas.width !== side || canvas.height !== side) this.renderer.setSize(side, side, false);
    this.uniforms.paint.value = paint;
    this.uniforms.spot.value = spot ? [...spot, 0.016] : [0, 0, 0, 0];
    this.renderer.render(this.scene, this.camera);
    return canvas;
  }

  /** The tint of the posed surface's nearest vertex under (x, y) in [−1, 1]², if it is there. */
  tintAt(x, y) {
    const ray = new THREE.Raycaster(new THREE.Vector3(x, y, 20), new THREE.Vector3(0, 0, -1));
    const [hit] = ray.intersectObject(this.mesh);
    if (!hit) return undefined;
    const { position, tint } = this.mesh.geometry.attributes;
    const point = this.mesh.worldToLocal(hit.point);
    const gap = (vertex) =>
      new THREE.Vector3().fromBufferAttribute(position, vertex).distanceTo(point);
    const [nearest] = [hit.face.a, hit.face.b, hit.face.c].sort((a, b) => gap(a) - gap(b));
    return new THREE.Vector3().fromBufferAttribute(tint, nearest).toArray();
  }
}

const stage = Stage.create();
