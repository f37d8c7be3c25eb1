// Puts collections, snapshots and the process's size on time axes.
import {showBytes, showCount, showDuration} from './format.js';

/** @typedef {import('./data.js').GcLog} GcLog */
/** @typedef {import('./data.js').Snapshot} Snapshot */
/** @typedef {{time: number, bytes: number, title: string, figures: [string, string][]}} MemoryPoint */
/**
 * What one chart draws.
 * @typedef {object} MemorySeries
 * @property {(MemoryPoint & {before: number | null, generation: number})[]} collections
 * @property {(MemoryPoint & {complete: boolean})[]} marks The snapshots.
 * @property {MemoryPoint[]} resident
 * @property {number} end
 * @property {boolean} hasClock Otherwise a time is a snapshot's position.
 */

// Things are drawn on one clock unless that would make the axis this many times longer than what was recorded.
const MOST_STRETCH = 10;

/**
 * The first and last instant, in milliseconds, if all have a known time and are close enough together.
 * @param {{unix_ms: number, duration?: number}[]} spans
 */
function commonClock(spans) {
  const origin = Math.min(...spans.map((span) => span.unix_ms));
  const end = Math.max(...spans.map(({unix_ms: start, duration = 0}) => (start - origin) * 1e6 + duration));
  const recorded = spans.reduce((sum, {duration = 0}) => sum + duration, 0);
  return spans.length && origin > 0 && (!recorded || end <= MOST_STRETCH * recorded) ? {origin, end} : null;
}

/**
 * A collection's time since `origin`. Without an origin, the traces stay end to end.
 * @param {GcLog} log
 * @param {number} time
 * @param {number | undefined} origin
 */
function onClock({parts}, time, origin) {
  if (origin === undefined) return time;
  let index = 0;
  for (; index < parts.length - 1 && time >= parts[index].duration; index++) time -= parts[index].duration;
  return (parts[index].unix_ms - origin) * 1e6 + time;
}

/**
 * @param {GcLog | undefined} log
 * @param {number} [origin]
 * @returns {MemorySeries['collections']}
 */
function collectionPoints(log, origin) {
  return !log ? [] : log.collections.flatMap(({time: joined, generation, reason, pause, before, after}) => {
    if (after === null) return [];
    const time = onClock(log, joined, origin);
    /** @type {[string, string][]} */
    const figures = [['At', showDuration(time)], ['Reason', reason], ['Pause', pause === null ? 'not known' : showDuration(pause)],
      ['Heap', `${before === null ? '' : `${showBytes(before)} → `}${showBytes(after)}`]];
    return {time, bytes: after, before, generation, title: `Generation ${generation} collection`, figures};
  }).sort((a, b) => a.time - b.time);
}

/**
 * @param {Snapshot[]} snapshots
 * @param {number} [origin] Without it, they are spaced evenly.
 * @returns {MemorySeries['marks']}
 */
function snapshotPoints(snapshots, origin) {
  return snapshots.map(({name, unix_ms: unixMs, objects, bytes, complete}, index) => ({
    time: origin === undefined ? index : (unixMs - origin) * 1e6, bytes, complete, title: name + (complete ? '' : ' (incomplete)'),
    figures: [['Live bytes', showBytes(bytes)], ['Objects', showCount(objects)]],
  }));
}

/**
 * @param {import('./data.js').Process} process
 * @param {number} offset
 * @returns {MemoryPoint[]}
 */
function residentPoints({points}, offset) {
  return points.map(({time, bytes}) =>
    ({time: offset + time, bytes, title: 'The process', figures: [['At', showDuration(offset + time)], ['Resident', showBytes(bytes)]]}));
}

/**
 * @param {Partial<MemorySeries>} some
 * @returns {MemorySeries}
 */
function seriesOf({collections = [], marks = [], resident = [], end = 0, hasClock = true}) {
  return {collections, marks, resident, hasClock, end: Math.max(end, ...[...collections, ...marks, ...resident].map(({time}) => time)) || 1};
}

/**
 * The heap's charts and the process's. What was recorded at about the same time shares an axis.
 * @param {import('./data.js').Report} report
 */
export function memorySeries({gc, heap, process}) {
  const [parts, snapshots] = [gc?.parts ?? [], heap?.snapshots ?? []];
  const processSpan = process ? [{unix_ms: process.unix_ms, duration: process.points.at(-1)?.time}] : [];
  const all = commonClock([...parts, ...snapshots, ...processSpan]);
  const shared = all ?? commonClock([...parts, ...snapshots]);
  const [logClock, snapshotClock] = [commonClock(parts), commonClock(snapshots)];
  const heapCharts = shared ?
    [{collections: collectionPoints(gc, shared.origin), marks: snapshotPoints(snapshots, shared.origin), end: shared.end}] :
    [{collections: collectionPoints(gc, logClock?.origin), end: logClock?.end},
      {marks: snapshotPoints(snapshots, snapshotClock?.origin), hasClock: snapshotClock !== null}];
  return {
    heap: heapCharts.map(seriesOf).filter(({collections, marks}) => collections.length || marks.length > 1),
    process: process?.points.length ? seriesOf({resident: residentPoints(process, all ? (process.unix_ms - all.origin) * 1e6 : 0), end: all?.end}) : null,
  };
}
