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

/**
 * The inverse of ui/scene/wire.py.
 * @param {string} json
 * @param {Map<string, Part>} parts fills in those sent as bare keys, and gains the others
 */
export const parse = (json, parts = new Map()) =>
  JSON.parse(json, (name, value) => {
    if (typeof value?.key !== "string") return revive(name, value);
    if (value.json) parts.set(value.key, value);
    return parts.get(value.key) ?? value;
  });

/** Every part in a scene, by key. @param {Loose} value @returns {Map<string, Part>} */
export function partsOf(value, parts = new Map()) {
  if (value?.json) parts.set(value.key, value);
  else if (value?.constructor === Object || Array.isArray(value))
    for (const item of Object.values(value)) partsOf(item, parts);
  return parts;
}

const MOST_KEPT = 64; // more than any one scene has
/** @type {Map<string, Loose>} */
const opened = new Map();

/** Decodes a part. The same part gives the same object, so views can cache by identity. @param {Part} part */
export function open(part) {
  const value = opened.get(part.key) ?? parse(part.json);
  opened.delete(part.key);
  opened.set(part.key, value);
  if (opened.size > MOST_KEPT) opened.delete(opened.keys().next().value ?? "");
  return value;
}

/** @type {WeakMap<object, Record<string, {inputs: unknown[], value: Loose}>>} */
const memos = new WeakMap();

/**
 * Keeps the last result of this `name` for each `owner`, for as long as `inputs` stay the same.
 * @template T
 * @param {object} owner @param {string} name @param {unknown[]} inputs @param {() => T} compute
 * @returns {T}
 */
export function memoized(owner, name, inputs, compute) {
  const last = memos.get(owner)?.[name];
  if (last?.inputs.length === inputs.length && last.inputs.every((one, i) => one === inputs[i]))
    return last.value;
  const value = compute();
  memos.set(owner, { ...memos.get(owner), [name]: { inputs, value } });
  return value;
}
