/** Edits name rows by number, so each must wait until the one before has been answered. */
export class EditQueue {
  /** @type {(() => void)[]} */
  #waiting = [];

  /** @param {() => boolean} isBusy */
  constructor(isBusy) {
    this.isBusy = isBusy;
  }

  /** @param {() => void} work */
  add(work) {
    this.#waiting.push(work);
    this.advance();
  }

  advance() {
    while (this.#waiting.length && !this.isBusy()) this.#waiting.shift()?.();
  }

  /** Records a drag, and replays it when its turn comes. @param {() => Drag | null} begin @returns {Drag} */
  drag(begin) {
    /** @type {Drag | null} */
    let begun = null;
    /** @type {((drag: Drag) => void)[]} */
    const missed = [];
    this.add(() => {
      begun = begin();
      if (begun) for (const step of missed) step(begun);
    });
    /** @param {(drag: Drag) => void} step */
    const pass = (step) => (begun ? step(begun) : missed.push(step));
    return {
      move: (pixel) => pass((drag) => drag.move(pixel)),
      drop: (moved) => pass((drag) => drag.drop(moved)),
    };
  }
}
