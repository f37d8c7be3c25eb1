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

/** @param {import('../core/data.js').Suspect} suspect */
export function retentionGraph({name, short_name: shortName, retention}) {
  const {paths} = retention;
  const columns = paths.map(stepsBetween);
  const lastRow = Math.max(0, ...columns.map((steps) => steps.length)) + 1;
  // Several paths need room to bend towards the type.
  const top = (/** @type {number} */ row) => row * RETENTION.row + (row === lastRow && paths.length > 1 ? 24 : 0);
  const height = top(lastRow) + RETENTION.box;
  // The path that grew gets a double share of the width.
  const shares = paths.map((path) => path.grew && paths.length > 2 ? 2 : 1);
  const unit = 100 / shares.reduce((sum, share) => sum + share, 0);

  /**
   * @param {string} kind
   * @param {{x: number, width: number, row: number}} at
   * @param {{name: string, short_name: string}} step
   * @param {string} [remark]
   */
  const box = (kind, {x, width, row}, step, remark) => h(`div.holder.${kind}`,
    {title: remark ? `${step.name}: ${remark}` : step.name, role: 'listitem', style: `left:${x}%;top:${top(row)}px;width:min(340px,${width - 2}%)`},
    h('b', null, step.short_name), remark && h('small', null, remark));

  let edge = 0;
  const drawn = paths.map((path, column) => {
    const steps = columns[column];
    const width = shares[column] * unit;
    const x = (edge += width) - width / 2;
    const mark = path.grew ? '.grew' : '';
    const [bend, end] = [top(lastRow - 1) + RETENTION.box, top(lastRow) - 6];
    const held = `${counted(path.objects, 'instance')}, ${showBytes(path.bytes)}`;
    return {
      line: svg(`path${mark}`, {d: `M${x},${RETENTION.box}V${bend}C${x},${end} 50,${bend} 50,${end}`}),
      boxes: [
        box(`origin${mark}`, {x, width, row: 0}, {name: path.root, short_name: path.root}, path.grew ? `growing: ${held}` : held),
        ...steps.map((step, index) => box(`link${mark}`, {x, width, row: index + 1}, step,
          step.count === undefined ? undefined : counted(step.count, 'object') + (step.repeats ? ', chained' : ''))),
      ],
    };
  });
  return [
    h('div.retention', {role: 'list', style: `height:${height}px`},
      svg('svg', {'viewBox': `0 0 100 ${height}`, 'preserveAspectRatio': 'none', 'aria-hidden': true}, drawn.map((path) => path.line).reverse()),
      drawn.flatMap((path) => path.boxes),
      box('target.grew', {x: 50, width: 100, row: lastRow}, {name, short_name: shortName}, counted(retention.instances, 'instance'))),
    coverageNote(retention, columns.flat().some((step) => step.count === undefined)),
  ];
}
