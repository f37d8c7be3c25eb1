// The leak badges that go beside source lines.

/**
 * @typedef {object} LeakMark
 * @property {string | null} file
 * @property {number | null} line
 * @property {string} confidence
 * @property {string | null} badge
 * @property {string} label What the badge is about.
 * @property {string} title
 * @property {import('../core/state.js').Settings} target Where it is explained.
 */

/**
 * @param {import('../core/data.js').Heap | undefined} heap
 * @returns {LeakMark[]}
 */
export function leakMarks(heap) {
  return (heap?.suspects ?? []).filter((suspect) => suspect.badge && suspect.file).map((suspect) =>
    ({...suspect, label: suspect.short_name, title: suspect.name, target: {view: 'memory', suspect: suspect.index}}));
}
