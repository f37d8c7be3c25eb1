// Draws the paths from roots down to one type, side by side.
import {h} from '../core/dom.js';
import {counted, showBytes, showCount} from '../core/format.js';
import {foldSteps, rootMeaning, stepsOf} from '../core/paths.js';

// A path that holds less than this share of what the largest one does is listed, not drawn.
const MINOR_PATH = 0.05;

/** @typedef {import('../core/data.js').Heap} Heap */
/** @typedef {import('../core/data.js').RootPath} RootPath */
/** @typedef {import('../core/paths.js').Step} Step */

/**
 * Lets a long name wrap between its words.
 * @param {string} name
 */
function breakable(name) {
  return name.split(/(?<=[a-z])(?=[A-Z])|(?<=[<+._])/).flatMap((word) => [word, h('wbr')]);
}

/**
 * @param {string} kind
 * @param {{name: string, short_name: string}} type
 * @param {(string | false)[]} remarks
 */
function holderBox(kind, {name, short_name: shortName}, ...remarks) {
  return h(`div.holder.${kind}`, {title: name, role: 'listitem'}, h('b', null, breakable(shortName)), remarks.map((text) => text && h('small', null, text)));
}

/** @param {string | null} [field] */
function arrow(field) {
  const isAmbiguous = Boolean(field?.includes('|'));
  const title = isAmbiguous ? 'One of these fields: the snapshot does not say which' : 'The field that holds the reference';
  return h('div.arrow', null, field && h('code', {title}, isAmbiguous ? `${field.replaceAll('|', ' or ')}?` : field));
}

/**
 * @param {Step} step
 * @param {string} [holder]
 */
function stepElements(step, holder) {
  const kind = `link${step.own ? '.yours' : ''}${step.name === holder ? '.blamed' : ''}`;
  const count = step.count !== null && counted(step.count, 'object') + (step.repeats ? ', chained' : '');
  return [holderBox(kind, step, count), arrow(step.field)];
}

/** @param {Step[]} steps */
function foldedSteps(steps) {
  const unfold = () => folded.replaceWith(...steps.flatMap((step) => stepElements(step)));
  const button = h('button.holder.folded', {title: steps.map((step) => step.short_name).join(' → '), click: unfold},
    `${steps.length} steps through libraries`);
  const folded = h('div.fold', {role: 'listitem'}, button, arrow());
  return [folded];
}

/** @param {RootPath} path */
function amountHeld({objects, bytes}) {
  return `${counted(objects, 'instance')}, ${showBytes(bytes)}`;
}

/**
 * @param {Heap} heap
 * @param {RootPath} path
 * @param {boolean} isFirst The others have no room to explain their roots.
 * @param {string} [holder]
 */
function lane(heap, path, isFirst, holder) {
  const groups = foldSteps(stepsOf(heap, path).slice(0, -1), holder);
  const root = {name: `${path.root}. ${rootMeaning(path.root)}`, short_name: path.root};
  return h(path.grew ? 'div.lane.grew' : 'div.lane', {'role': 'list', 'aria-label': path.root},
    holderBox(path.grew ? 'origin.grew' : 'origin', root, (path.grew ? 'growing: ' : '') + amountHeld(path), isFirst && rootMeaning(path.root)), arrow(),
    groups.flatMap((group) => group.length > 1 ? foldedSteps(group) : stepElements(group[0], holder)));
}

/**
 * @param {Heap} heap
 * @param {RootPath} path
 */
function minorPath(heap, path) {
  const steps = foldSteps(stepsOf(heap, path).slice(0, -1)).map((group) => group.length > 1 ? '…' : group[0].short_name);
  return h('p.caption.minor', {title: rootMeaning(path.root)}, `Also ${amountHeld(path)} under `, [path.root, ...steps].join(' → '));
}

/**
 * @param {Heap} heap
 * @param {import('../core/data.js').HeapType} type
 */
function coverageNote(heap, {paths, path_count: pathCount, count}) {
  const covered = paths.reduce((sum, path) => sum + path.objects, 0);
  const cuts = [
    pathCount > paths.length &&
      `${paths.length} of ${counted(pathCount, 'path')} are shown, which hold ${showCount(covered)} of ${counted(count, 'instance')}.`,
    paths.some((path) => stepsOf(heap, path).some((step) => step.count === null)) && 'The middle of a long chain is left out.',
  ].filter(Boolean);
  return cuts.length ? h('p.notice', null, `Truncated. ${cuts.join(' ')} For more, use `, h('code', null, 'tracelift refs'), '.') :
    h('p.footnote', null, 'Nothing is left out: every instance is reached by a path shown, its shortest strong one.');
}

/**
 * @param {Heap} heap
 * @param {import('../core/data.js').HeapType} type
 * @param {string} [holder] The type that a leak is blamed on.
 */
export function retentionGraph(heap, type, holder) {
  const largest = Math.max(...type.paths.map((path) => path.bytes));
  const isDrawn = (/** @type {RootPath} */ path) => path.grew || path.bytes >= MINOR_PATH * largest;
  return [
    h('div.retention', null,
      h('div.lanes', null, type.paths.filter(isDrawn).map((path, index) => lane(heap, path, index === 0, holder))),
      h('div', {role: 'list'}, holderBox('target', type, `${counted(type.count, 'instance')}, ${showBytes(type.bytes)}`)),
      type.paths.filter((path) => !isDrawn(path)).map((path) => minorPath(heap, path))),
    coverageNote(heap, type),
  ];
}

/**
 * The one path on which a leak grows.
 * @param {Heap} heap
 * @param {import('../core/data.js').Leak} leak
 */
export function leakGraph(heap, {types, path, holder, subscribers, also_held_by: others}) {
  const hasGap = stepsOf(heap, path).some((step) => step.count === null);
  return [
    h('div.retention', null, h('div.lanes', null, lane(heap, path, true, holder)),
      h('div', {role: 'list'}, holderBox('target', heap.types[types[0]], amountHeld(path)))),
    subscribers && h('p.footnote', null, `Its subscribers are ${subscribers}.`),
    others.length > 0 && h('p.notice', null, `The same objects are also held by ${others.join(', ')}, which must let go too.`),
    hasGap && h('p.notice', null, 'Truncated. The middle of a long chain is left out.'),
  ];
}
