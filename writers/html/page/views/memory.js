// The heap over time, what leaks and why, what allocates, and what fills the heap.
import {rootBranch} from '../core/branch.js';
import {CallTree, samplesIn, wholeScope} from '../core/call_tree.js';
import {linesBySelf} from '../core/data.js';
import {fill, h} from '../core/dom.js';
import {counted, showBytes, showCount, showDuration, showPercent, showSigned} from '../core/format.js';
import {host, revealInEditor} from '../core/host.js';
import {SNAPSHOT_COMMAND} from '../core/metrics.js';
import {change, fragment, indexSetting, navigate} from '../core/state.js';
import {frameLegend} from '../widgets/categories.js';
import {FLAME_HELP, FlameGraph} from '../widgets/flame.js';
import {functionName, omissions, profilePainter} from '../widgets/frames.js';
import {heapChart, heapSeries} from '../widgets/heap_chart.js';
import {caption, card, footnote, leakBadge, legend, missing, missingMetric, placeLink, shareBar} from '../widgets/parts.js';
import {retentionGraph} from '../widgets/retention.js';
import {SortableTable} from '../widgets/table.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Heap} Heap */
/** @typedef {import('../core/data.js').Suspect} Suspect */

/** @param {Report} report */
function heapTimelineCard({gc, heap}) {
  const series = heapSeries(gc, heap?.snapshots ?? []);
  const pauses = gc && caption(counted(gc.count, 'collection'),
    gc.count > 0 && ` paused the program for ${showDuration(gc.total_pause)} (${showPercent(gc.pause_share)})`);
  if (!series.length && heap) {
    const [{bytes, objects}] = heap.snapshots;
    return card('heap-timeline', 'Heap', [caption(h('b', null, showBytes(bytes)), ` in ${counted(objects, 'live object')}`), h('span.spacer'), pauses]);
  }
  if (!series.length) {
    return card('heap-timeline', 'Heap', pauses, missing(gc ? 'No collection measured the heap' : 'No collections were recorded',
      'The heap’s size is known at each garbage collection and at each snapshot.', SNAPSHOT_COMMAND));
  }
  /** @type {[string, string][]} */
  const keys = [];
  if (series.some((part) => part.collections.length)) keys.push(['young', 'Generation 0 or 1'], ['full', 'Generation 2']);
  if (series.some((part) => part.marks.length)) keys.push(['snapshot', 'Snapshot: live objects']);
  return card('heap-timeline', 'Heap', [pauses, h('span.spacer'), legend(keys)], series.map(heapChart),
    gc && gc.count > gc.collections.length && h('p.notice', null, `To keep the page small, ${showCount(gc.collections.length)} ` +
      'of the collections are drawn, the older generations first. The totals cover all.'));
}

/** @param {Heap} heap */
function snapshotNotice({snapshots, complete, estimated, shown}) {
  const partial = snapshots.filter((snapshot) => !snapshot.complete).map((snapshot) => snapshot.name);
  const text = [
    partial.length > 0 && `Incomplete, and not compared: ${partial.join(', ')}.`,
    !complete && 'The totals below are too low, and what holds what is not known.',
    estimated && `${shown} is a sample of the heap, so its figures are estimates.`,
  ].filter(Boolean).join(' ');
  return text && h('section.card', {id: 'snapshot-notice'}, h('p.notice', null, text));
}

/** @param {number[]} values */
function sparkline(values) {
  const recent = values.slice(-12);
  const largest = Math.max(1, ...recent);
  return h('span.spark', {'role': 'img', 'title': recent.map(showBytes).join(' → '), 'aria-label': recent.map(showBytes).join(', ')},
    recent.map((value) => h('i', {style: `height:${value / largest * 100}%`})));
}

/** @param {Heap} heap */
export function wholeSnapshots(heap) {
  return heap.snapshots.filter((snapshot) => snapshot.complete).length;
}

/** @param {Heap} heap */
function noSuspectsCard(heap) {
  if (wholeSnapshots(heap) > 1) {
    return card('suspects', 'Leak suspects', null, missing('No type is growing', 'Every type was flat or shrank between the last two whole snapshots.'));
  }
  /** @type {SortableTable<Heap['accumulations'][number]>} */
  const table = new SortableTable('holders', 10, [
    {key: 'type', title: 'Holder', kind: 'name', cell: (holder) => h('span', {title: holder.name}, holder.short_name, h('small', null, placeLink(holder)))},
    {key: 'root', title: 'Root', kind: 'text', cell: (holder) => holder.root},
    {key: 'retained', title: 'Retained', cell: (holder) => showBytes(holder.retained_bytes)},
  ]);
  return h(heap.accumulations.length ? 'div.pair' : 'div', null,
    card('suspects', 'Leak suspects', null, missing('Growth needs two whole snapshots', 'This takes them on a timer:', SNAPSHOT_COMMAND)),
    heap.accumulations.length > 0 && card('accumulations', 'Largest holders', caption('Where a leak would collect'), table.update(heap.accumulations)));
}

/** @returns {SortableTable<Suspect>} */
function suspectTable() {
  const where = (/** @type {Suspect} */ suspect) => h('div.caption', null,
    placeLink(suspect), suspect.owner && [`in ${suspect.owner.short_name} `, placeLink(suspect.owner)], `under ${suspect.root}`);
  return new SortableTable('suspects', 10, [
    {key: 'type', title: 'Type', kind: 'name', cell: (suspect) => [h('b', {title: suspect.name}, suspect.short_name), where(suspect)]},
    {key: 'trend', title: 'Size', cell: (suspect) => sparkline(suspect.bytes)},
    {key: 'growth', title: 'Growth', cell: (suspect) => [h('b', null, showSigned(suspect.bytes_delta, showBytes)),
      h('div.caption', null, showSigned(suspect.count_delta, (objects) => counted(objects, 'object')))]},
    {key: 'badge', title: 'Confidence', kind: 'text', cell: (suspect) => leakBadge(suspect) ?? caption(`${suspect.confidence}: grows in steps`)},
  ]);
}

/** @param {Suspect} suspect */
function retentionHeader(suspect) {
  const sites = [...new Map(suspect.allocated_at.map((site) => [`${site.file}:${site.line}`, site])).values()];
  return h('header', null, h('h2', {title: suspect.name}, `What keeps ${suspect.short_name} alive`), h('span.spacer'),
    sites.length > 0 && caption('Seen allocated at ', ...sites.flatMap((site, index) => [index > 0 && ', ', placeLink(site)])));
}

/**
 * @param {Heap} heap
 * @returns {import('../main.js').View}
 */
function suspectsPanel(heap) {
  const {suspects, suspect_count: count} = heap;
  if (!suspects.length) return {element: noSuspectsCard(heap), update() {}};
  const table = suspectTable();
  const graph = h('section.card', {'id': 'retention', 'aria-label': 'Retention'});
  const basis = caption(`Growth over ${counted(wholeSnapshots(heap), 'snapshot')}; a badge gives the latest step`);
  const cut = count > suspects.length && h('p.notice', null, `The page holds the first ${suspects.length} of ${counted(count, 'suspect')}.`);
  return {
    element: h('div.pair.wide-left.leaks', null, card('suspects', 'Leak suspects', basis, table.element, cut), graph),
    update(state) {
      const chosen = suspects[indexSetting(state, 'suspect', suspects.length) ?? 0];
      table.update(suspects, {isChosen: (suspect) => suspect === chosen, choose: (suspect) => change({suspect: suspect.index})});
      fill(graph, retentionHeader(chosen), retentionGraph(chosen));
    },
  };
}

/** @param {{func: number} & import('../core/data.js').Place} site */
function showSite(site) {
  if (host() && site.file) revealInEditor(site);
  else navigate(fragment({view: 'profile', metric: 'alloc', function: site.func}));
}

/** @param {Report} report */
function allocationsCard(report) {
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
  return card('allocations', 'Allocation sites', [caption(`${showBytes(alloc.total)}, estimated from samples`), h('span.spacer'),
    h('a', {href: fragment({view: 'profile', metric: 'alloc'})}, 'Flame graph')], table.update(sites, {choose: showSite}),
  unlisted > 0 && [h('span.spacer'), footnote(`${showBytes(unlisted)} more is spread over lighter sites. The flame graph shows where.`)]);
}

/** @param {Heap} heap */
function heapTypesPanel(heap) {
  /** @type {SortableTable<import('../core/data.js').HeapType>} */
  const table = new SortableTable('types', 10, [
    {key: 'name', title: 'Type', kind: 'name', order: (type) => type.short_name, cell: (type) =>
      h('span', {title: type.name}, type.short_name, h('small', null, placeLink(type)))},
    {key: 'count', title: 'Objects', order: (type) => type.count, cell: (type) => showCount(type.count)},
    {key: 'bytes', title: 'Size', order: (type) => type.bytes, cell: (type) => showBytes(type.bytes)},
    {key: 'retained', title: 'Retained', order: (type) => type.retained_bytes, cell: (type) => heap.complete ? showBytes(type.retained_bytes) : '?'},
  ]);
  return {
    element: card('heap-types', 'Live objects', caption(`In ${heap.shown}`), table.element,
      heap.type_count > heap.types.length && footnote(`The page holds the largest ${heap.types.length} of ${counted(heap.type_count, 'type')}.`)),
    update: () => void table.update(heap.types, {sortedBy: 'bytes'}),
  };
}

/**
 * @param {Report} report
 * @param {import('../core/data.js').Profile} profile
 */
function retainedPanel(report, profile) {
  const flame = new FlameGraph('Retained bytes');
  const tree = new CallTree(profile.tree);
  const root = rootBranch(tree, samplesIn(profile, tree, wholeScope(profile), false));
  const element = card('retained', 'Retained bytes', caption('Each type is drawn under what alone keeps it alive'), flame.element,
    h('footer', null, frameLegend(report, profile), caption(FLAME_HELP)),
    profile.left_out.pruned > 0 && h('p.notice', null, omissions(profile)[0]));
  element.classList.add('retained');
  return {element, update: () => flame.update(root, profilePainter(report, profile, {whole: profile.total}))};
}

/**
 * @param {Report} report
 * @returns {import('../main.js').View}
 */
export function memoryView(report) {
  const {heap, retained} = report;
  const suspects = heap && suspectsPanel(heap);
  const types = heap && heapTypesPanel(heap);
  const flame = retained && retainedPanel(report, retained);
  const noSnapshots = () => card('suspects', 'Leak suspects', null, missing('No heap snapshots',
    'One snapshot shows what fills the heap and what holds it. Two or more show what leaks.', SNAPSHOT_COMMAND));
  return {
    element: h('div.stack', null, heap && snapshotNotice(heap), heapTimelineCard(report), suspects?.element,
      h('div.pair', null, allocationsCard(report), types?.element ?? noSnapshots()), flame?.element),
    update(state) {
      for (const panel of [suspects, types, flame]) panel?.update(state);
    },
  };
}
