// What Python sends (ui/scene, ui/panels, ui/views) and what the modules here pass to one another.

// biome-ignore lint/suspicious/noExplicitAny: Plotly's internals and decoded JSON have no types
type Loose = any;
type Stage = import("./stage.js").Stage;
type Panel = import("./panel.js").Panel;
type Painter = import("./painter.js").Painter;
type Numbers = Float64Array | Float32Array | number[];
/** New values of settings or, under "action", one of ui/state/actions.py and its arguments. */
type Changes = Record<string, unknown>;
type ChangeRequest = { changes: Changes; dragging: string | null };

/** JSON that is decoded only when its key is new. */
interface Part {
  key: string;
  json: string;
}

interface Action {
  label: string;
  changes?: Changes;
  run?: () => void;
  pressed?: boolean;
  disabled?: boolean;
}

interface Menu {
  label: string;
  options: Action[];
  chosen: number;
}

interface Banner {
  kind: string;
  headline: string;
  reason: string;
  actions: Action[];
  /** Worded for a run whose end has not been seen. */
  forecast?: { kind?: string; headline: string; reason: string } | null;
}

interface LegendKey {
  mark: string;
  color: string;
  label: string;
}

interface SliderSpec {
  setting: string;
  label: string;
  symbol: string;
  stops: number[];
  value: number;
  bounds: [number, number];
  limit?: { value: number; label: string; title: string } | null;
  /** The number shown is factor · value, or factor / value. */
  factor?: number;
  inverse?: boolean;
  units?: Menu;
  /** Only the stops are valid values. */
  snaps?: boolean;
  isWhole?: boolean;
}

interface PanelSpec {
  kind: string;
  title: string;
  /** Without its `json`, it is withheld while a control is dragged. */
  figure: Part | null;
  solid: boolean;
  caption?: string;
  /** What the pointer can do; a picture or an exported page leaves it out. */
  hint?: string;
  legend?: LegendKey[];
  menus?: Part | null;
  toggles?: Action[];
  tools?: string[];
  /** The settings whose sliders move it, and whether the playhead does. By default all do. */
  movedBy?: string[];
  plays?: boolean;
  zooms?: boolean;
  isZoomed?: boolean;
  /** Its tools show even when the pointer is elsewhere. */
  showsTools?: boolean;
  tall?: boolean;
  wide?: boolean;
  /** What the panel's own kind of view needs. */
  [detail: string]: Loose;
}

interface Trace {
  steps: Numbers;
  thetas: Numbers[];
  costs: Numbers;
  passes?: Numbers;
  held?: Numbers;
  /** The step at which `held` is least. */
  leastHeld?: number;
  /** The learning rate of each frame's next step, if it changes. */
  rates?: Numbers;
  batches?: number[][];
  /** The most steps there can be, while more are being computed. */
  budget?: number;
}

interface Network {
  /** For each layer, its units and what goes into each: a bias, and the inputs. */
  shapes: number[][];
  activation: string;
}

interface Model {
  terms: number[][];
  center: Numbers;
  scale: Numbers;
  intercept: boolean;
  outputs: number;
  /** From a score to a prediction; "z" if they are the same. */
  link: Loose;
  /** A typed formula, whose variables are θ × `scales` and then the row. */
  curve?: { formula: Loose; scales: Numbers; names: string[] } | null;
  /** With hidden layers. Its scores are in units of `spread`, from `level`. */
  network?: (Network & { level: number; spread: number }) | null;
  targets: { least: number; areWhole: boolean } | null;
  classes: string[];
  /** Where each parameter stands among the coefficients, unless it is in its own place. */
  places: Numbers | null;
  coefficients: number;
  rows: number;
}

interface Points {
  x: Numbers[];
  y: Numbers;
  rows: Numbers;
  held: Numbers;
  repeats: Numbers;
}

type Edit = [row: number, values: number[]];

interface Pin {
  letter: string;
  color: string;
  label: string;
  trace: Part | null;
  optimum: Numbers | null;
  /** Of a network, whose θ means nothing in the model of the live run. */
  model?: Part | null;
  /** Its path has no place on the surface. */
  isApart?: boolean;
  least: number;
  values: Record<string, number>;
  remove: Changes | null;
}

/** A pinned run at the playhead or, in a view that plays no run, at its optimum. */
interface Ghost extends Omit<Pin, "trace"> {
  trace: Trace | null;
  frame: number;
  theta: Numbers;
}

interface Scene {
  title: string;
  /** One sentence on what is moving, and why. */
  story: string;
  aboutTheFormula?: string;
  glossary: Part;
  /** The number of the one panel that is shown, from 1. */
  enlarged: number | null;
  /** In pieces, between which a line may break. */
  formula: string[];
  tabs?: Action[] | null;
  topics?: Action[] | null;
  hint?: string | null;
  pins?: Pin[];
  pin?: Action | null;
  /** Stands in for parts of the scene until the student asks to see them. */
  concealed?: Partial<Scene> | null;
  playbackKey: string;
  summary: string;
  /** Opens paused at the start. */
  waits?: boolean;
  isAboutTheNextStep?: boolean;
  presenting: boolean;
  model?: Part;
  points?: Part;
  edits?: Edit[];
  threshold?: number;
  optimum: { theta: Numbers; cost: number; exists: boolean };
  banner: Banner;
  aside?: Banner | null;
  runs: { trace: Part; label?: string; color?: string }[];
  sliders: SliderSpec[];
  /** A key for each slider that may be prefetched. Its scenes are valid until the key changes. */
  prefetch?: Record<string, string> | null;
  /** Python has more to add when asked again. */
  unfinished: boolean;
  panels: PanelSpec[];
  probe?: Numbers;
  featureNames?: string[];
}

/** A run at the playhead. */
interface Runner {
  trace: Trace;
  frame: number;
  /** How much of the wait for the next iterate has passed, from 0 to 1. */
  onward: number;
  label?: string;
  color?: string;
}

/** Everything a view needs to draw one picture. */
interface Moment {
  scene: Scene;
  /** These two are undefined if the scene lacks them. Only panels of rows may rely on them. */
  model: Model;
  points: Points;
  runners: Runner[];
  ghosts: Ghost[];
  isConcealed: boolean;
  theta: Numbers;
  start: Numbers | undefined;
  probe: Numbers | undefined;
  threshold: number;
  tool: string | null;
  showsOptimum: boolean;
  valueOf(setting: string): number;
}

interface Projection {
  solid: boolean;
  ranges: number[][];
  box: { left: number; top: number; width: number; height: number };
  /** Data to the unit square or cube. */
  unit(point: Numbers): number[];
  pixel(unit: number[]): number[];
  /** Pixels to data, in 2D. */
  data(pixel: number[]): number[];
}

interface Drag {
  move(pixel: number[]): void;
  drop(moved: boolean): void;
}

interface Stroke {
  color: string;
  width?: number;
  dash?: number[];
  alpha?: number;
  halo?: boolean;
}

interface PanelKind {
  draw?(painter: Painter, now: Moment, spec: PanelSpec, pointer?: number[] | null): void;
  /** Whether it is drawn again as the pointer moves over it. */
  followsPointer?: boolean;
  /** For a view of text and not a chart. */
  write?(body: HTMLElement, now: Moment, spec: PanelSpec, panel: Panel): void;
  /** Fills in the elements that lie over the chart. */
  overlay?(node: HTMLElement, spec: PanelSpec, stage: Stage): void;
  /** Axes that depend on the run. */
  axes?(now: Moment, spec: PanelSpec): Loose;
  /** The pointer's shape, if a press would do something. */
  cursor?(now: Moment, spec: PanelSpec): string | null;
  press?(pixel: number[], projection: Projection, stage: Stage, spec: PanelSpec): Drag | null;
}

/** The stage's way to Python, or to a recording of it. */
interface Link {
  isRecording?: boolean;
  /** The page is inside another, such as a slide. */
  isFramed: boolean;
  busy: boolean;
  prefetcher?: import("./prefetch.js").Prefetcher;
  /** The stage sets this, and the link calls it with each answer. */
  show(scene: Scene): void;
  send(changes: Changes, dragging?: string | null): void;
  cancelDrag?(): void;
  embed?(): void;
  fetchTour?(): Promise<Loose>;
}

/** What Streamlit passes to a component. */
interface Component {
  data: Loose;
  parentElement: HTMLElement;
  setStateValue(name: string, value: unknown): void;
}
