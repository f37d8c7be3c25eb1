// The editor that shows the page, if one does. docs/report.md lists the messages.

/** @typedef {{type: 'ready'} | {type: 'reveal', file: string, line: number | null}} ToHost */
/** @typedef {{type: 'data', json: string} | {type: 'show', settings: import('./state.js').Settings}} FromHost */
/**
 * @typedef {object} Host
 * @property {(message: ToHost) => void} postMessage
 * @property {() => string | undefined} getState
 * @property {(fragment: string) => void} setState
 */

/** @type {Host | null | undefined} */
let acquiredHost;

/** Null in a browser. */
export function host() {
  // An editor hands out its interface only once.
  acquiredHost ??= /** @type {{acquireVsCodeApi?: () => Host}} */ (globalThis).acquireVsCodeApi?.() ?? null;
  return acquiredHost;
}

/**
 * Asks the editor to open a line. Returns false in a browser, or when the place is not known.
 * @param {import('./data.js').Place} place
 */
export function revealInEditor({file, line}) {
  if (file) host()?.postMessage({type: 'reveal', file, line});
  return Boolean(file && host());
}

/** @param {(message: FromHost) => void} receive */
export function listenToHost(receive) {
  if (!host()) return;
  addEventListener('message', (event) => receive(event.data));
  host()?.postMessage({type: 'ready'});
}
