// The memory view's tables: leaks, growing types, the largest holders, live types and allocation sites.
import {linesBySelf} from '../core/data.js';
import {h} from '../core/dom.js';
import {counted, showBytes, showCount, showSigned} from '../core/format.js';
import {revealInEditor} from '../core/host.js';
import {rootMeaning} from '../core/paths.js';
import {fragment, navigate} from '../core/state.js';
import {functionName} from '../widgets/frames.js';
import {caption, card, footnote, leakBadge, missingMetric, placeLink, shareBar} from '../widgets/parts.js';
import {SortableTable} from '../widgets/table.js';

/** @typedef {import('../core/data.js').Heap} Heap */
/** @typedef {import('../core/data.js').Suspect} Suspect */

const SPARK_BARS = 12;
const TYPES_NAMED_PER_LEAK = 3;

/** @param {number[]} values */
function sparkline(values) {
  const recent = values.slice(-SPARK_BARS);
  const largest = Math.max(1, ...recent);
  return h('span.spark', {'role': 'img', 'title': recent.map(showBytes).join(' → '), 'aria-label': recent.map(showBytes).join(', ')},
    recent.map((value) => h('i', {style: `height:${value / largest * 100}%`})));
}

/** @param {string} root */
function rootName(root) {
  return h('span', {title: rootMeaning(root)}, root);
}

/** @param {{name: string, short_name: string}} type */
function typeName({name, short_name: shortName}) {
  return h('span', {title: name}, shortName);
}

/**
 * @param {Heap} heap
 * @returns {SortableTable<import('../core/data.js').Leak>}
 */
export function leakTable({types}) {
  const contents = (/** @type {number[]} */ indices) =>
    indices.slice(0, TYPES_NAMED_PER_LEAK).map((index) => types[index].short_name).join(', ') + (indices.length > TYPES_NAMED_PER_LEAK ? ', …' : '');
  return new SortableTable('leaks', 6, [
    {key: 'holder', title: 'Holder', kind: 'name', cell: (leak) =>
      [h('b', {title: leak.sentence}, leak.title), h('div.caption', null, placeLink(leak), contents(leak.types))]},
    {key: 'trend', title: 'Size', cell: (leak) => sparkline(leak.bytes)},
    {key: 'growth', title: 'Per snapshot', cell: (leak) => h('b', null, showSigned(leak.bytes_per_snapshot, showBytes))},
    {key: 'confidence', title: 'Confidence', kind: 'text', cell: ({confidence}) => leakBadge({badge: confidence, confidence})},
  ]);
}

/**
 * @param {Heap} heap
 * @returns {SortableTable<Suspect>}
 */
export function suspectTable({types}) {
  const where = (/** @type {Suspect} */ {type, owner, root}) => h('div.caption', null,
    placeLink(types[type]), owner && [`in ${owner.short_name} `, placeLink(owner)], 'under ', rootName(root));
  return new SortableTable('suspects', 8, [
    {key: 'type', title: 'Type', kind: 'name', cell: (suspect) => [h('b', null, typeName(types[suspect.type])), where(suspect)]},
    {key: 'trend', title: 'Size', cell: (suspect) => sparkline(suspect.bytes)},
    {key: 'growth', title: 'Growth', cell: (suspect) => [h('b', null, showSigned(suspect.bytes_delta, showBytes)),
      h('div.caption', null, showSigned(suspect.count_delta, (objects) => counted(objects, 'object')))]},
    {key: 'badge', title: 'Latest step', kind: 'text', cell: (suspect) => leakBadge(suspect) ?? caption(`${suspect.confidence}: grows in steps`)},
  ]);
}

/**
 * @param {Heap} heap
 * @returns {SortableTable<Heap['accumulations'][number]>}
 */
export function holderTable({types}) {
  return new SortableTable('holders', 10, [
    {key: 'type', title: 'Holder', kind: 'name', cell: ({type, root}) =>
      [h('b', null, typeName(types[type])), h('div.caption', null, placeLink(types[type]), 'under ', rootName(root))]},
    {key: 'retained', title: 'Retained', cell: (holder) => showBytes(holder.retained_bytes)},
  ]);
}

/**
 * @param {Heap} heap
 * @returns {SortableTable<import('../core/data.js').HeapType>}
 */
export function typeTable({complete}) {
  return new SortableTable('types', 10, [
    {key: 'name', title: 'Type', kind: 'name', order: (type) => type.short_name, cell: (type) => [typeName(type), placeLink(type)]},
    {key: 'count', title: 'Objects', order: (type) => type.count, cell: (type) => showCount(type.count)},
    {key: 'bytes', title: 'Size', order: (type) => type.bytes, cell: (type) => showBytes(type.bytes)},
    {key: 'retained', title: 'Retained', order: (type) => type.retained_bytes, cell: (type) => complete ? showBytes(type.retained_bytes) : '?'},
  ]);
}

/** @param {{func: number} & import('../core/data.js').Place} site */
function showSite(site) {
  if (!revealInEditor(site)) navigate(fragment({view: 'profile', metric: 'alloc', function: site.func}));
}

/** @param {import('../core/data.js').Report} report */
export function allocationsCard(report) {
  const {alloc, functions} = report;
  if (!alloc) return card('allocations', 'Allocation sites', null, missingMetric(report, 'alloc'));
  const sites = [...linesBySelf(alloc), ...alloc.unplaced.map((row) => ({...row, file: null, line: null}))].sort((a, b) => b.self - a.self);
  const unlisted = sites.reduce((rest, site) => rest - site.self, alloc.total);
  /** @type {SortableTable<typeof sites[number]>} */
  const table = new SortableTable('sites', 10, [
    {key: 'function', title: 'Function', kind: 'name', cell: (site) => functionName(functions[site.func])},
    {key: 'place', title: 'Line', kind: 'text', cell: (site) => placeLink(site) ?? caption('none of yours')},
    {key: 'bytes', title: 'Allocated', cell: (site) => showBytes(site.self)},
    {key: 'share', title: 'Share', cell: (site) => shareBar(site.self / alloc.total, 'alloc')},
  ]);
  const flameLink = h('a', {href: fragment({view: 'profile', metric: 'alloc'})}, 'Flame graph');
  return card('allocations', 'Allocation sites', [caption(`${showBytes(alloc.total)}, estimated from samples`), h('span.spacer'), flameLink],
    table.update(sites, {choose: showSite}),
    unlisted > 0 && footnote(`${showBytes(unlisted)} more is spread over lighter sites. The flame graph shows where.`));
}
