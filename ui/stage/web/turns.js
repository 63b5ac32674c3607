/** Edits name rows by number, so each must wait until the one before has been answered. */
export class Turns {
  /** @type {(() => void)[]} */
  #waiting = [];

  /** @param {() => boolean} isBusy */
  constructor(isBusy) {
    this.isBusy = isBusy;
  }

  get pending() {
    return this.#waiting.length > 0;
  }

  /** @param {() => void} work */
  take(work) {
    this.#waiting.push(work);
    this.advance();
  }

  advance() {
    while (this.pending && !this.isBusy()) this.#waiting.shift()?.();
  }

  /** A drag that is remembered until its turn comes. @param {() => Drag | null} begin @returns {Drag} */
  drag(begin) {
    /** @type {Drag | null} */
    let begun = null;
    /** @type {((drag: Drag) => void)[]} */
    const missed = [];
    this.take(() => {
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
