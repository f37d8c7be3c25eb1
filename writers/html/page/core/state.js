// The URL fragment is the page's only state, so every view can be linked to and the back button works.

/** @typedef {Record<string, string | number | boolean | null>} Settings */

export function currentState() {
  return new URLSearchParams(location.hash.slice(1));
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
 * Changes some settings of the current view.
 * @param {Settings} settings
 * @param {boolean} [slight] The change deserves no history entry.
 */
export function change(settings, slight = false) {
  const target = fragment(settings, currentState());
  if (slight) history.replaceState(null, '', target);
  else if (target !== location.hash) history.pushState(null, '', target);
  dispatchEvent(new HashChangeEvent('hashchange'));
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
