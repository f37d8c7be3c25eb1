// The heap over time, what leaks and why, what allocates, and what fills the heap.
import {rootBranch} from '../core/branch.js';
import {CallTree, samplesIn, wholeScope} from '../core/call_tree.js';
import {h} from '../core/dom.js';
import {counted, showBytes, showCount, showDuration, showPercent} from '../core/format.js';
import {memorySeries} from '../core/memory_series.js';
import {SNAPSHOT_COMMAND} from '../core/metrics.js';
import {frameLegend} from '../widgets/categories.js';
import {FLAME_HELP, FlameGraph} from '../widgets/flame.js';
import {omissions, profilePainter} from '../widgets/frames.js';
import {heapChart} from '../widgets/heap_chart.js';
import {caption, card, footnote, legend, missing} from '../widgets/parts.js';
import {HolderPanel} from './memory_holders.js';
import {allocationsCard} from './memory_tables.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Heap} Heap */
/** @typedef {import('../core/memory_series.js').MemorySeries} MemorySeries */

/**
 * @param {Report} report
 * @param {MemorySeries[]} series
 */
function heapTimelineCard({gc, heap}, series) {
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

/**
 * @param {Report} report
 * @param {MemorySeries} series
 */
function processCard({process, heap}, series) {
  const sizes = series.resident.map((point) => point.bytes);
  const {threads, memory_limit: limit, throttled} = process ?? {};
  const facts = [
    `${showBytes(Math.max(...sizes))} at most`, limit && `limited to ${showBytes(limit)}`, threads && counted(threads, 'thread'),
    throttled && `held back by its CPU limit for ${showDuration(throttled)}`,
  ];
  return card('process', 'Process', caption(h('b', null, showBytes(sizes[sizes.length - 1])), ` resident at the end, ${facts.filter(Boolean).join(', ')}`),
    heapChart(series), heap?.unmanaged && h('p.notice', null, heap.unmanaged),
    footnote('This includes the managed heap, native memory and code.', heap && ' Each snapshot adds a buffer for a while.'));
}

/** @param {Heap} heap */
function snapshotNotice({snapshots, complete, estimated, shown, free_space: freeSpace}) {
  const partial = snapshots.filter((snapshot) => !snapshot.complete).map((snapshot) => snapshot.name);
  const text = [
    partial.length > 0 && `Incomplete, and not compared: ${partial.join(', ')}.`,
    !complete && 'The totals below are too low, and what holds what is not known.',
    estimated && `${shown} is a sample of the heap, so its figures are estimates.`,
    freeSpace,
  ].filter(Boolean).join(' ');
  return text && h('section.card', {id: 'snapshot-notice'}, h('p.notice', null, text));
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
  const series = memorySeries(report);
  const process = series.process && processCard(report, series.process);
  const holders = heap && new HolderPanel(heap);
  const flame = retained && retainedPanel(report, retained);
  const noSnapshots = () => card('leaks', 'Leaks', null, missing('No heap snapshots',
    'One snapshot shows what fills the heap and what holds it. Two or more show what leaks.', SNAPSHOT_COMMAND));
  return {
    element: h('div.stack', {'id': 'memory', 'data-snapshots': heap?.snapshots.length ?? 0},
      heap && snapshotNotice(heap), heapTimelineCard(report, series.heap), heap?.is_unmanaged_leak && process,
      holders?.element ?? noSnapshots(), !heap?.is_unmanaged_leak && process, allocationsCard(report), flame?.element),
    update(state) {
      holders?.update(state);
      flame?.update();
    },
  };
}
