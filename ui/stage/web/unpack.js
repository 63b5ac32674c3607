// Not a module: ui/export/standalone.py follows it with a call that holds every module, packed.

/** @param {string} packed gzip, in base64 */
function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).text();
}

/** @param {string} packed */
// biome-ignore lint/correctness/noUnusedVariables: the call is added when a page is written
async function startOffline(packed) {
  /** @type {Record<string, string>} */
  const { "plotly.js": plotly, ...modules } = JSON.parse(await unpack(packed));
  const addressOf = (/** @type {string} */ source) =>
    `data:text/javascript;charset=utf-8,${encodeURIComponent(source)}`;
  const imports = Object.entries(modules).map(([name, source]) => [name, addressOf(source)]);
  for (const script of [
    { type: "importmap", text: JSON.stringify({ imports: Object.fromEntries(imports) }) },
    { text: plotly },
  ])
    document.head.append(Object.assign(document.createElement("script"), script));
  const [katex, offline] = await Promise.all(
    ["katex.js", "offline.js"].map((name) => import(name)),
  );
  offline.start(
    katex.default,
    await unpack(document.getElementById("recordings")?.textContent ?? ""),
  );
}
