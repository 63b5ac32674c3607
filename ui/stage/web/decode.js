/** @param {string} _ @param {Loose} value */
function revive(_, value) {
  if (!value?.$array) return value;
  const text = atob(value.bytes);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const flat = new (value.$array === "f4" ? Float32Array : Float64Array)(bytes.buffer);
  if (!value.width) return flat;
  return Array.from({ length: flat.length / value.width }, (_, row) =>
    flat.subarray(row * value.width, (row + 1) * value.width),
  );
}

/** The inverse of ui/stage/wire.py. @param {string} json */
export const parse = (json) => JSON.parse(json, revive);

const MOST_KEPT = 24;
/** @type {Map<string, Loose>} */
const opened = new Map();

/** The same part gives the same object, so views can cache by identity. @param {Part} part */
export function open(part) {
  const value = opened.get(part.key) ?? parse(part.json);
  opened.delete(part.key);
  opened.set(part.key, value);
  if (opened.size > MOST_KEPT) opened.delete(opened.keys().next().value ?? "");
  return value;
}

/**
 * Remembers a function's last result for each `owner`, for as long as `inputs` stay the same.
 * @template T
 * @returns {(owner: object, inputs: unknown[], compute: () => T) => T}
 */
export function memory() {
  /** @type {WeakMap<object, {inputs: unknown[], value: T}>} */
  const known = new WeakMap();
  return (owner, inputs, compute) => {
    const last = known.get(owner);
    if (last?.inputs.every((input, i) => input === inputs[i])) return last.value;
    const value = compute();
    known.set(owner, { inputs, value });
    return value;
  };
}
