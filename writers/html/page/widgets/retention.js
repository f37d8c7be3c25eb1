// Draws the paths from roots down to one type. Paths that end alike flow together.
import {h, svg} from '../core/dom.js';
import {counted, showBytes, showCount} from '../core/format.js';

const RETENTION = {columns: 3, longestChain: 8, row: 62, box: 40};

/** @typedef {import('../core/data.js').Step} Step */
/** @typedef {{step: Step, kind: string, height: number, holders: Holder[], grew: boolean, first: number, last: number}} Holder */

/**
 * A long chain keeps both of its ends.
 * @param {Step[]} chain
 */
function shortChain(chain) {
  const hidden = chain.length - RETENTION.longestChain + 1;
  if (hidden < 2) return chain;
  const gap = {name: chain.slice(3, 3 + hidden).map((step) => step.short_name).join(' → '), short_name: `… ${hidden} more steps`, remark: null};
  return [...chain.slice(0, 3), gap, ...chain.slice(3 + hidden)];
}

/**
 * The tree that grows from the type up to the roots, each holder after what it holds.
 * @param {import('../core/data.js').RootPath[]} paths
 */
function mergePaths(paths) {
  /** @type {Holder} */
  const ground = {step: {name: '', short_name: '', remark: null}, kind: '', height: -1, holders: [], grew: false, first: 0, last: 0};
  for (const {root, chain, objects, bytes, grew} of paths) {
    const origin = {name: root, short_name: root, remark: `${grew ? 'Grew to ' : ''}${counted(objects, 'object')}, ${showBytes(bytes)}`};
    [origin, ...shortChain(chain)].reduceRight((held, step, index) => {
      const height = held.height + 1;
      let holder = index ? held.holders.find((other) => other.step.name === step.name && (!height || other.step.remark === step.remark)) : undefined;
      if (!holder) held.holders.push(holder = {step, kind: !index ? 'origin' : height ? 'link' : 'target', height, holders: [], grew, first: 0, last: 0});
      holder.grew ||= grew;
      return holder;
    }, ground);
  }
  /** @type {Holder[]} */
  const all = [];
  let column = 0;
  const place = (/** @type {Holder} */ holder) => {
    all.push(holder);
    holder.first = column;
    if (!holder.holders.length) column++;
    holder.holders.forEach(place);
    holder.last = column - 1;
  };
  ground.holders.forEach(place);
  return all;
}

/** @param {import('../core/data.js').Retention} retention */
export function retentionGraph({paths, path_count: pathCount, instances}) {
  const drawn = paths.slice(0, RETENTION.columns);
  const holders = mergePaths(drawn);
  const rows = Math.max(0, ...holders.map((holder) => holder.height)) + 1;
  const height = (rows - 1) * RETENTION.row + RETENTION.box;
  const x = (/** @type {Holder} */ holder) => (holder.first + holder.last + 1) / 2 / drawn.length * 100;
  const y = (/** @type {Holder} */ holder) => (rows - 1 - holder.height) * RETENTION.row;
  const arrows = holders.flatMap((held) => held.holders.map((holder) => {
    const [from, to] = [y(holder) + RETENTION.box, y(held) - 5];
    return svg(holder.grew ? 'path.grew' : 'path', {d: `M${x(holder)},${from}C${x(holder)},${to} ${x(held)},${from} ${x(held)},${to}`});
  }));
  const boxes = holders.map((holder) => h(`div.holder.${holder.kind}${holder.grew ? '.grew' : ''}`, {
    title: holder.step.name, role: 'listitem',
    style: `left:${x(holder)}%;top:${y(holder)}px;width:min(340px,${(holder.last - holder.first + 1) / drawn.length * 100 - 2}%)`,
  }, h('b', null, holder.step.short_name), holder.step.remark && h('small', null, holder.step.remark)));

  const covered = drawn.reduce((sum, path) => sum + path.objects, 0);
  const cuts = [
    pathCount > drawn.length && `${drawn.length} of ${counted(pathCount, 'path')} are drawn, which hold ${showCount(covered)} of ${counted(instances, 'instance')}.`,
    drawn.some((path) => shortChain(path.chain) !== path.chain) && 'The middle of a long chain is left out.',
  ].filter(Boolean);
  return [
    h('div.retention', {role: 'list', style: `height:${height}px`},
      svg('svg', {'viewBox': `0 0 100 ${height}`, 'preserveAspectRatio': 'none', 'aria-hidden': true}, arrows), boxes.reverse()),
    cuts.length ? h('p.notice', null, `Truncated: ${cuts.join(' ')} tracelift refs lists them all.`) :
      h('p.footnote', null, `Complete: this covers all ${counted(instances, 'instance')}, each by its shortest strong path.`),
  ];
}
