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
 * A leak's badge has its whole size, and is where its holder is. Each of its types has a badge where that is built.
 * @param {import('../core/data.js').Heap | undefined} heap
 * @returns {LeakMark[]}
 */
export function leakMarks(heap) {
  if (!heap) return [];
  const wholes = heap.leaks.map((leak) => ({...leak, label: `in all, held by ${leak.title}`, title: leak.sentence, target: {view: 'memory', leak: leak.title}}));
  const parts = heap.suspects.map((suspect) => {
    const {name, short_name: label, file, line} = heap.types[suspect.type];
    return {...suspect, file, line, label, title: name, target: {view: 'memory', type: name}};
  });
  return [...wholes, ...parts].filter((mark) => mark.badge && mark.file);
}
