// Memory over time: a line through the collections and a diamond for each snapshot, or the process's size.
import {fill, h, onWidth, svg} from '../core/dom.js';
import {roundStep, showBytes, showInstant} from '../core/format.js';
import {timeTicks} from './timeline.js';
import {hideTooltip, showTooltip} from './tooltip.js';

const HEAP_CHART = {height: 168, top: 22, bottom: 26, left: 64, inset: 32};
const LABEL_WIDTH = 64;
// With more collections than this, only those of generation 2 get a dot.
const MOST_DOTS = 150;

/** @typedef {import('../core/memory_series.js').MemorySeries} HeapSeries */
/** @typedef {ReturnType<typeof heapScales>} HeapScales */

/**
 * Where times and sizes go, and the round sizes to draw lines at.
 * @param {HeapSeries} series
 * @param {number} pixels
 */
function heapScales({collections, marks, resident, end}, pixels) {
  const {height, top, bottom, left, inset} = HEAP_CHART;
  const largest = Math.max(1024, ...collections.map((point) => Math.max(point.bytes, point.before ?? 0)),
    ...[...marks, ...resident].map((point) => point.bytes));
  const unit = 1024 ** Math.floor(Math.log2(largest) / 10);
  const step = roundStep(largest / unit / 4) * unit;
  const levels = Array.from({length: Math.ceil(largest / step) + 1}, (_, index) => index * step);
  return {
    pixels, levels,
    x: (/** @type {number} */ time) => left + inset + time / end * (pixels - left - 2 * inset),
    y: (/** @type {number} */ bytes) => height - bottom - bytes / levels[levels.length - 1] * (height - top - bottom),
  };
}

/**
 * @param {HeapSeries} series
 * @param {HeapScales} scales
 */
function heapAxes({marks, end, hasClock}, {x, y, levels, pixels}) {
  const {left, height} = HEAP_CHART;
  const ticks = hasClock ? timeTicks(0, end, pixels) : marks.map((mark) => mark.time);
  return [
    ...levels.map((level) => svg(level ? 'path.grid' : 'path.axis', {d: `M${left},${Math.round(y(level)) + 0.5}H${pixels}`})),
    ...levels.map((level) => svg('text', {'x': left - 8, 'y': y(level) + 4, 'text-anchor': 'end'}, showBytes(level).replace('.0 ', ' '))),
    ...ticks.map((time) => svg('text', {'x': x(time), 'y': height - 8, 'text-anchor': 'middle'}, hasClock ? showInstant(time) : `#${time + 1}`)),
  ];
}

/**
 * @param {HeapSeries} series
 * @param {HeapScales} scales
 */
function collectionShapes({collections}, {x, y}) {
  if (!collections.length) return [];
  const line = collections.map((point) => `${x(point.time)},${y(point.before ?? point.bytes)} ${x(point.time)},${y(point.bytes)}`).join(' ');
  const dotted = collections.filter((point) => collections.length < MOST_DOTS || point.generation > 1);
  return [
    svg('polygon.area', {points: `${x(collections[0].time)},${y(0)} ${line} ${x(collections[collections.length - 1].time)},${y(0)}`}),
    svg('polyline.size', {points: line}),
    ...dotted.map(({generation, time, bytes}) =>
      svg(generation > 1 ? 'circle.full' : 'circle.young', {cx: x(time), cy: y(bytes), r: generation > 1 ? 3.5 : 2.5})),
  ];
}

/**
 * @param {HeapSeries} series
 * @param {HeapScales} scales
 */
function snapshotShapes({marks}, {x, y}) {
  return [
    svg('polyline.live', {points: marks.filter((mark) => mark.complete).map((mark) => `${x(mark.time)},${y(mark.bytes)}`).join(' ')}),
    ...marks.map((mark) =>
      svg(mark.complete ? 'path.snapshot' : 'path.snapshot.partial', {d: `M${x(mark.time)},${y(mark.bytes) - 6}l6,6l-6,6l-6,-6z`})),
  ];
}

/**
 * @param {HeapSeries} series
 * @param {HeapScales} scales
 */
function residentShapes({resident}, {x, y}) {
  return [svg('polyline.resident', {points: resident.map((point) => `${x(point.time)},${y(point.bytes)}`).join(' ')})];
}

/**
 * The snapshots' sizes, where there is room for them.
 * @param {HeapSeries} series
 * @param {HeapScales} scales
 */
function snapshotLabels({collections, marks}, {x, y, pixels}) {
  let freeFrom = 0;
  return marks.length * LABEL_WIDTH >= pixels ? [] : marks.flatMap((mark) => {
    if (x(mark.time) < freeFrom) return [];
    freeFrom = x(mark.time) + LABEL_WIDTH;
    // The collections' line runs just above the snapshots, so the label goes below.
    const shift = collections.length && y(0) - y(mark.bytes) > 20 ? 18 : -11;
    return svg('text.value', {'x': x(mark.time), 'y': y(mark.bytes) + shift, 'text-anchor': 'middle'},
      (mark.complete ? '' : '≥ ') + showBytes(mark.bytes));
  });
}

/**
 * @param {MouseEvent} event
 * @param {HeapSeries} series
 * @param {Element} chart
 */
function describeNearestPoint(event, series, chart) {
  const box = chart.getBoundingClientRect();
  const {x, y} = heapScales(series, box.width);
  const distance = (/** @type {import('../core/memory_series.js').MemoryPoint} */ point) =>
    Math.hypot(x(point.time) + box.left - event.clientX, (y(point.bytes) + box.top - event.clientY) / 3);
  const nearest = [...series.marks, ...series.collections, ...series.resident]
    .reduce((best, point) => distance(point) < distance(best) ? point : best);
  showTooltip(event, nearest.title, nearest.figures);
}

/** @param {HeapSeries} series */
export function heapChart(series) {
  const sizes = series.marks.map((mark) => `${mark.title}: ${showBytes(mark.bytes)}.`);
  const chart = svg('svg', {'height': HEAP_CHART.height, 'role': 'img', 'aria-label': `Size over time. ${sizes.join(' ')}`});
  const element = h('div.heap-chart', {mousemove: (event) => describeNearestPoint(event, series, chart), mouseleave: hideTooltip}, chart);
  onWidth(element, (pixels) => {
    const scales = heapScales(series, pixels);
    fill(chart, [heapAxes, residentShapes, collectionShapes, snapshotShapes, snapshotLabels].flatMap((shapes) => shapes(series, scales)));
  });
  return element;
}
