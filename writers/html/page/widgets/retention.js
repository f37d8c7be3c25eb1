// Draws the paths from roots down to one type, side by side.
import {h, svg} from '../core/dom.js';
import {counted, showBytes, showCount} from '../core/format.js';

const RETENTION = {longestChain: 7, row: 60, box: 40};

/** @typedef {import('../core/data.js').Step} Step */
/** @typedef {import('../core/data.js').RootPath} RootPath */

/**
 * The steps between the root and the type. A long chain keeps both of its ends.
 * @param {RootPath} path
 * @returns {Step[]}
 */
function stepsBetween({chain}) {
  const steps = chain.slice(0, -1);
  const hidden = steps.slice(3, 4 - RETENTION.longestChain);
  if (hidden.length < 2) return steps;
  const gap = {name: hidden.map((step) => step.short_name).join(' → '), short_name: `… ${hidden.length} more steps`, repeats: false};
  return [...steps.slice(0, 3), gap, ...steps.slice(3 + hidden.length)];
}

/**
 * @param {import('../core/data.js').Retention} retention
 * @param {boolean} hasGaps
 */
function coverageNote({paths, path_count: pathCount, instances}, hasGaps) {
  const covered = paths.reduce((sum, path) => sum + path.objects, 0);
  const cuts = [
    pathCount > paths.length &&
      `${paths.length} of ${counted(pathCount, 'path')} are drawn, which hold ${showCount(covered)} of ${counted(instances, 'instance')}.`,
    hasGaps && 'The middle of a long chain is left out.',
  ].filter(Boolean);
  return cuts.length ? h('p.notice', null, `Truncated. ${cuts.join(' ')} For more, use `, h('code', null, 'tracelift refs'), '.') :
    h('p.footnote', null, 'Nothing is left out: every instance is reached by a path shown, its shortest strong one.');
}

/** @typedef {{x: number, width: number}} Lane A path's centre and width, in percent. */

/**
 * The path that grew gets twice the width of the others.
 * @param {RootPath[]} paths
 * @returns {Lane[]}
 */
function lanesOf(paths) {
  const parts = paths.map((path) => path.grew && paths.length > 2 ? 2 : 1);
  const unit = 100 / parts.reduce((sum, part) => sum + part, 0);
  let edge = 0;
  return parts.map((part) => {
    edge += part * unit;
    return {x: edge - part * unit / 2, width: part * unit};
  });
}

/**
 * @param {string} kind
 * @param {Lane} lane
 * @param {number} top
 * @param {{name: string, short_name: string}} step
 * @param {string} [remark]
 */
function holderBox(kind, {x, width}, top, step, remark) {
  const style = `left:${x}%;top:${top}px;width:min(340px,${width - 2}%)`;
  return h(`div.holder.${kind}`, {title: remark ? `${step.name}: ${remark}` : step.name, role: 'listitem', style},
    h('b', null, step.short_name), remark && h('small', null, remark));
}

/**
 * @param {RootPath} path
 * @param {Lane} lane
 */
function pathBoxes(path, lane) {
  const mark = path.grew ? '.grew' : '';
  const held = `${counted(path.objects, 'instance')}, ${showBytes(path.bytes)}`;
  const remarkOn = (/** @type {Step} */ {count, repeats}) =>
    count === undefined ? undefined : counted(count, 'object') + (repeats ? ', chained' : '');
  return [
    holderBox(`origin${mark}`, lane, 0, {name: path.root, short_name: path.root}, path.grew ? `growing: ${held}` : held),
    ...stepsBetween(path).map((step, index) => holderBox(`link${mark}`, lane, (index + 1) * RETENTION.row, step, remarkOn(step))),
  ];
}

/** @param {import('../core/data.js').Suspect} type */
export function retentionGraph(type) {
  const {paths, instances} = type.retention;
  const [lanes, chains] = [lanesOf(paths), paths.map(stepsBetween)];
  const lastStepTop = Math.max(0, ...chains.map((steps) => steps.length)) * RETENTION.row;
  // Several paths need room to bend towards the type.
  const targetTop = lastStepTop + RETENTION.row + (paths.length > 1 ? 24 : 0);
  const [bend, end, height] = [lastStepTop + RETENTION.box, targetTop - 6, targetTop + RETENTION.box];
  const lines = lanes.map(({x}, index) =>
    svg(paths[index].grew ? 'path.grew' : 'path', {d: `M${x},${RETENTION.box}V${bend}C${x},${end} 50,${bend} 50,${end}`}));
  return [
    h('div.retention', {role: 'list', style: `height:${height}px`},
      svg('svg', {'viewBox': `0 0 100 ${height}`, 'preserveAspectRatio': 'none', 'aria-hidden': true}, lines.reverse()),
      paths.flatMap((path, index) => pathBoxes(path, lanes[index])),
      holderBox('target.grew', {x: 50, width: 100}, targetTop, type, counted(instances, 'instance'))),
    coverageNote(type.retention, chains.flat().some((step) => step.count === undefined)),
  ];
}
