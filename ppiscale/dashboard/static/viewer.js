// Draws the scenes of scenes.py with Mol*. Only its canvas is used, none of its panels.

import { ask } from "./swap.js";

const CHAIN_COLOURS = [0x3f7fc4, 0xe8913a, 0x4ba36f, 0xc9584f, 0x9272c2, 0x48adb5, 0xd37fb4, 0xa9a23c];

function residueAt(unit, element) {
  const { chains, residues, atoms, chainAtomSegments, residueAtomSegments } = unit.model.atomicHierarchy;
  const residue = residueAtomSegments.index[element];
  const chain = chains.auth_asym_id.value(chainAtomSegments.index[element]);
  const number = residues.auth_seq_id.value(residue);
  const icode = residues.pdbx_PDB_ins_code.value(residue);
  return { chain, key: `${chain} ${number} ${icode}`, label: `${chain}: ${atoms.label_comp_id.value(element)} ${number}${icode}` };
}

// A Mol* theme whose `property` (color or size) is a function of the residue.
function theme(property, valueOf) {
  const at = (place) =>
    valueOf(place.aUnit ? residueAt(place.aUnit, place.aUnit.elements[place.aIndex]) : residueAt(place.unit, place.element));
  const factory = (context, props) => ({ factory, props, granularity: "group", [property]: at });
  return { name: "scene", label: "Scene", category: "", factory, getParams: () => ({}), defaultValues: {}, isApplicable: () => true };
}

class Viewer {
  constructor(box) {
    this.box = box;
    this.caption = box.querySelector(".caption");
    // A viewer below the fold starts only when it comes into sight, so that the others are drawn sooner.
    this.queue = new Promise((start) => {
      new IntersectionObserver((seen) => seen.some((entry) => entry.isIntersecting) && start()).observe(box);
    });
  }

  // One scene at a time, and only the newest of those that wait.
  show(scene) {
    const wanted = JSON.stringify(scene);
    if (wanted === this.wanted) return;
    this.wanted = wanted;
    this.report("loading", "Loading…");
    this.queue = this.queue
      .then(() => wanted === this.wanted && this.draw(scene))
      .then(() => wanted === this.wanted && this.report(scene ? "drawn" : "empty", ""))
      .catch((error) => this.report("failed", error.message));
  }

  report(state, words) {
    this.box.dataset.state = state;
    this.caption.textContent = words;
  }

  async start() {
    if (!document.createElement("canvas").getContext("webgl2")) {
      throw new Error("This browser has no WebGL 2, so use Download and open the file in PyMOL or ChimeraX.");
    }
    // No behaviours, as some call web services. Plain shading starts several times faster without a GPU.
    const { PluginContext, PluginConfig } = molstar.lib.plugin;
    const { Transparency, AllowMajorPerformanceCaveat } = PluginConfig.General;
    const plugin = new PluginContext({ behaviors: [], config: [[Transparency, "blended"], [AllowMajorPerformanceCaveat, true]] });
    await plugin.init();
    await plugin.mountAsync(this.box.querySelector(".stage"));
    plugin.canvas3d.setProps({
      renderer: { backgroundColor: 0xffffff },
      marking: { enabled: false },
      camera: { helper: { axes: { name: "off", params: {} } } },
      cameraResetDurationMs: 0,
      multiSample: { mode: "off" },
      postprocessing: { occlusion: { name: "off", params: {} } },
    });
    const { colorThemeRegistry, sizeThemeRegistry } = plugin.representation.structure.themes;
    colorThemeRegistry.add(theme("color", (residue) => this.colourOf(residue)));
    sizeThemeRegistry.add(theme("size", (residue) => (this.buried.has(residue.key) ? 1.1 : 0)));
    plugin.behaviors.interaction.hover.subscribe(({ current: { loci } }) => {
      if (this.box.dataset.state !== "drawn") return;
      const { unit, indices } = loci.elements?.[0] ?? {};
      this.caption.textContent = unit ? residueAt(unit, unit.elements[firstOf(indices)]).label : "";
    });
    this.plugin = plugin;
  }

  colourOf({ chain, key }) {
    const given = this.scene.colours?.[key] ?? this.scene.chains?.[chain];
    if (given) return parseInt(given.slice(1), 16);
    if (!this.chains.has(chain)) this.chains.set(chain, CHAIN_COLOURS[this.chains.size % CHAIN_COLOURS.length]);
    return this.chains.get(chain);
  }

  async draw(scene) {
    await this.plugin?.clear();
    this.explain([]);
    if (!scene) return;
    const [text] = await Promise.all([ask(scene.url).then((response) => response.text()), this.plugin ?? this.start()]);
    Object.assign(this, { scene, buried: new Set(scene.buried), chains: new Map() });
    const { data, structure: build } = this.plugin.builders;
    const model = await build.createModel(await build.parseTrajectory(await data.rawData({ data: text }), "mmcif"));
    const structure = await build.createStructure(model, { name: "model", params: {} });
    const add = async (part, props) => {
      const component = await build.tryCreateComponentStatic(structure, part);
      if (component) await build.representation.addRepresentation(component, props);
    };
    await add("polymer", { type: "cartoon", color: "scene" });
    if (scene.buried) await add("polymer", { type: "spacefill", color: "scene", size: "scene" });
    else await add("ligand", { type: "ball-and-stick", color: "element-symbol" });
    this.frame(structure.data);
    this.explain(scene.legend ?? [...this.chains].map(([chain, colour]) => [`chain ${chain}`, `#${colour.toString(16)}`]));
  }

  explain(colours) {
    const items = colours.slice(0, CHAIN_COLOURS.length).map(([words, colour]) => {
      const item = Object.assign(document.createElement("span"), { textContent: words });
      item.style.setProperty("--colour", colour);
      return item;
    });
    const more = colours.length - items.length;
    this.box.nextElementSibling.replaceChildren(...items, more ? `and ${more} more, in the same colours again` : "");
  }

  // Looks from where the first two chains lie side by side, here and in the twin.
  frame(structure) {
    const centres = structure.units.filter((unit) => unit.polymerElements.length).map((unit) => unit.boundary.sphere.center);
    this.across = centres.length > 1 ? normalised(minus(centres[1], centres[0])) : null;
    this.sphere = structure.boundary.sphere;
    const [first = [1, 0, 0], ...others] = [this.across, this.twin?.across].filter(Boolean);
    const second = [...others, [0, 1, 0], [0, 0, 1]].find((axis) => Math.hypot(...cross(first, axis)) > 0.3);
    const direction = normalised(cross(first, second));
    this.plugin.canvas3d.commit(true);
    for (const viewer of [this, this.twin]) viewer?.aim(cross(first, direction), direction);
  }

  aim(up, direction) {
    if (!this.sphere) return;
    const { canvas3d } = this.plugin;
    const { center, radius } = this.sphere;
    const snapshot = canvas3d.camera.getInvariantFocus(center, 0.9 * radius, up, direction);
    canvas3d.requestCameraReset({ snapshot: { ...snapshot, radius }, durationMs: 0 });
  }

  turnLike(other) {
    if (!this.sphere || !other.sphere) return;
    const { camera } = this.plugin.canvas3d;
    const { up, target, position } = other.plugin.canvas3d.camera.state;
    const backwards = normalised(minus(position, target));
    const distance = Math.hypot(...minus(camera.state.target, camera.state.position));
    camera.setState({ up: [...up], position: camera.state.target.map((x, axis) => x + distance * backwards[axis]) }, 0);
    this.plugin.canvas3d.requestDraw();
  }
}

const minus = (a, b) => a.map((x, axis) => x - b[axis]);
const cross = (a, b) => [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
const normalised = (a) => (Math.hypot(...a) ? a.map((x) => x / Math.hypot(...a)) : [1, 0, 0]);

// Mol* keeps indices as an array, or as an interval: two 32-bit integers packed into one double.
const firstOf = (indices) => indices[0] ?? new Int32Array(new Float64Array([indices]).buffer)[0];

const viewers = Object.fromEntries(
  [...document.querySelectorAll(".viewer")].map((box) => [box.dataset.scene, new Viewer(box)]),
);

// The two assemblies share the crystal's frame, so they turn together.
for (const [one, other] of [[viewers.assembly, viewers.candidate], [viewers.candidate, viewers.assembly]]) {
  one.twin = other;
  one.box.addEventListener("pointermove", ({ buttons }) => buttons && requestAnimationFrame(() => other.turnLike(one)));
  one.box.addEventListener("pointerup", () => setTimeout(() => other.turnLike(one), 100));
}

function showAll() {
  const scenes = JSON.parse(document.getElementById("scenes").textContent);
  for (const [name, viewer] of Object.entries(viewers)) viewer.show(scenes[name]);
}

document.addEventListener("swapped", showAll);
showAll();
