// The page's only state is its settings. A browser keeps them in the URL fragment, so every view can be linked to
// and the back button works. An editor keeps them for the page.
import {host} from './host.js';

/** @typedef {Record<string, string | number | boolean | null>} Settings */

const STATE_EVENT = 'statechange';

export function currentState() {
  const editor = host();
  return new URLSearchParams((editor ? editor.getState() ?? '' : location.hash).slice(1));
}

/** @param {() => void} listener */
export function onStateChange(listener) {
  addEventListener('hashchange', listener);
  addEventListener(STATE_EVENT, listener);
}

/**
 * The fragment for these settings. Null, false and empty ones are removed.
 * @param {Settings} settings
 * @param {URLSearchParams} [state] What they are added to.
 */
export function fragment(settings, state = new URLSearchParams()) {
  for (const [key, value] of Object.entries(settings)) {
    if (value === null || value === false || value === '') state.delete(key);
    else state.set(key, value === true ? '1' : String(value));
  }
  return `#${state}`;
}

/**
 * Changes some settings without redrawing, and without a step for the back button.
 * @param {Settings} settings
 */
export function amend(settings) {
  const target = fragment(settings, currentState());
  if (host()) host()?.setState(target);
  else history.replaceState(history.state, '', target);
}

/**
 * Changes settings that are too slight to be a step for the back button, such as a table's order.
 * @param {Settings} settings
 */
export function adjust(settings) {
  amend(settings);
  dispatchEvent(new Event(STATE_EVENT));
}

/**
 * @param {string} target A fragment.
 * @param {string | null} [gesture] Successive changes by one gesture, such as typing, are one step for the back button.
 */
export function navigate(target, gesture = null) {
  if (host()) host()?.setState(target);
  else if (gesture && history.state === gesture) history.replaceState(gesture, '', target);
  else if (target !== location.hash) history.pushState(gesture, '', target);
  dispatchEvent(new Event(STATE_EVENT));
}

/**
 * Changes some settings of the current view.
 * @param {Settings} settings
 * @param {string | null} [gesture]
 */
export function change(settings, gesture = null) {
  navigate(fragment(settings, currentState()), gesture);
}

/**
 * A whole number from 0 to below `limit`, or null: a fragment can be edited by hand.
 * @param {URLSearchParams} state
 * @param {string} key
 * @param {number} limit
 */
export function indexSetting(state, key, limit) {
  const text = state.get(key) ?? '';
  return /^\d+$/.test(text) && Number(text) < limit ? Number(text) : null;
}
