import { Channel } from "./channel.js";
import { parse } from "./decode.js";
import { hasWebgl, load } from "./libraries.js";
import { Stage } from "./stage.js";

/** @type {WeakMap<HTMLElement, {stage: Stage, channel: Channel}>} */
const mounted = new WeakMap();

/**
 * Streamlit calls this with every new scene or theme, and its result on leaving. It also calls the
 * result of a call that a newer one overtook, when the stage must stay.
 * @param {Component} component
 */
export default async function mount(component) {
  const { data, parentElement } = component;
  await load(data.folder);
  /** @type {Scene} */
  const scene = parse(data.scene);
  const known = mounted.get(parentElement);
  const channel = known?.channel ?? new Channel(component);
  const shown = channel.receive(component, scene);
  const stage = known?.stage ?? new Stage(parentElement, shown, channel);
  if (known) channel.show(shown);
  else {
    mounted.set(parentElement, { stage, channel });
    if (!hasWebgl()) channel.send({}); // Python then chooses flat views where it can
    // A finger does not hover, so the first slider's runs are solved before it lands.
    stage.layout.sliders.get("learning_rate")?.prefetch();
  }
  return () => {
    if (parentElement.isConnected) return;
    mounted.delete(parentElement);
    channel.close();
    stage.remove();
  };
}
