// A button that copies a text. `client.disableDataExport` takes Streamlit's own off its code blocks.

import { button, buttonRow, element, refill } from "./dom.js";
import { load } from "./libraries.js";

/** @param {Component} component */
export default async function mount({ data, parentElement }) {
  if (!navigator.clipboard) return; // browsers offer it only on localhost and over HTTPS
  await load(data.folder);
  const row = buttonRow(parentElement);
  refill(row, data.text, () => {
    const status = element("span", { role: "status" });
    const copy = () =>
      navigator.clipboard.writeText(data.text).then(
        () => (status.textContent = "Copied."),
        () => (status.textContent = "The browser refused. Select the text, and copy it."),
      );
    return [button({ label: data.label }, copy), status];
  });
}
