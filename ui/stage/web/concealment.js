/** Hides a lesson's answer until the student asks for it, plays the run or moves a slider. */
export class Concealment {
  /** The whole scene, while parts of it are hidden. @type {Scene | null} */
  hidden = null;
  #revealedKey = "";

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
  }

  /** The scene as the student may see it. @param {Scene} scene @returns {Scene} */
  apply(scene) {
    this.hidden = scene.concealed && scene.playbackKey !== this.#revealedKey ? scene : null;
    return this.hidden ? { ...scene, ...scene.concealed } : scene;
  }

  reveal() {
    if (!this.hidden) return;
    this.#revealedKey = this.hidden.playbackKey;
    this.stage.show(this.hidden);
  }

  /** Stands in for the verdict while that is hidden. @returns {Banner | null} */
  get banner() {
    const run = () => {
      this.reveal();
      if (!this.stage.scene.waits) this.stage.playhead.begin();
    };
    return this.hidden && { ...this.stage.scene.banner, actions: [{ label: "Show me", run }] };
  }
}
