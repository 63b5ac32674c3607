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
  channel.hear(component, scene);
  const stage = known?.stage ?? new Stage(parentElement, scene, channel);
  if (known) stage.show(scene);
  else {
    mounted.set(parentElement, { stage, channel });
    channel.show = (preview) => stage.show(preview);
    if (!hasWebgl()) channel.send({}, null); // Python then chooses flat views where it can
    stage.prepareSweep();
  }
  return () => {
    if (parentElement.isConnected) return;
    mounted.delete(parentElement);
    channel.close();
    stage.remove();
  };
}
