// Weight over time, as bars. Dragging across it, or moving its two handles, selects a range of buckets.
import {assign, fill, h, onWidth, svg} from '../core/dom.js';
import {roundStep, showInstant} from '../core/format.js';
import {hideTooltip, showTooltip} from './tooltip.js';

const TIMELINE_HEIGHT = 56;

/**
 * @typedef {object} Series
 * @property {number} start In nanoseconds.
 * @property {number} step The length of a bucket.
 * @property {number[]} weights
 * @property {number[]} marked The part of each weight that stands out.
 * @property {(bucket: number) => [string, string][]} describe
 * @property {number} first The selected buckets begin here...
 * @property {number} end ...and stop before this one.
 */

/**
 * Round instants to label an axis with.
 * @param {number} start
 * @param {number} end
 * @param {number} pixels
 */
export function timeTicks(start, end, pixels) {
  const step = roundStep((end - start) / Math.max(2, pixels / 90));
  const ticks = [];
  for (let time = Math.ceil(start / step) * step; time <= end; time += step) ticks.push(time);
  return ticks;
}

/** @param {(first: number, end: number) => void} select */
export function timeline(select) {
  /** @type {Series} */
  let series;
  let pixels = 0;
  /** @type {{bucket: number, x: number} | null} */
  let dragStart = null;
  const chart = svg('svg', {'height': TIMELINE_HEIGHT + 20, 'aria-hidden': true});
  const shades = [h('div.shade'), h('div.shade')];
  const handles = ['Start of range', 'End of range'].map((label, side) => h('div.handle', {
    'role': 'slider', 'tabindex': 0, 'aria-label': label, 'aria-valuemin': 0,
    'keydown': (/** @type {KeyboardEvent} */ event) => nudge(side, event),
  }));
  const element = h('div.timeline', null, chart, shades, handles);

  /**
   * @param {number} side
   * @param {KeyboardEvent} event
   */
  function nudge(side, event) {
    const count = series.weights.length;
    const step = {ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -count, End: count}[event.key];
    if (event.key === 'Escape') select(0, count);
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const {first, end} = series;
    if (side) select(first, Math.max(first + 1, Math.min(count, end + step)));
    else select(Math.min(end - 1, Math.max(0, first + step)), end);
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  function showRange(first, end) {
    const count = series.weights.length;
    shades[0].style.cssText = `left:0;width:${first / count * 100}%`;
    shades[1].style.cssText = `right:0;width:${(1 - end / count) * 100}%`;
    element.classList.toggle('narrowed', end - first < count);
    [first, end].forEach((edge, side) => assign(handles[side], {
      'style': `left:${edge / count * 100}%`, 'aria-valuemax': count, 'aria-valuenow': edge,
      'aria-valuetext': showInstant(series.start + edge * series.step),
    }));
  }

  function draw() {
    if (!pixels) return;
    const {start, step, weights, marked} = series;
    const width = pixels / weights.length;
    const tallest = Math.max(...weights, 1);
    const bars = (/** @type {number[]} */ values) => values.map((value, bucket) => {
      const height = value && Math.max(1, value / tallest * TIMELINE_HEIGHT);
      return `M${bucket * width},${TIMELINE_HEIGHT}v${-height}h${Math.max(width - 1, 1)}v${height}z`;
    }).join('');
    const labels = timeTicks(start, start + step * weights.length, pixels).map((time) => {
      const x = (time - start) / step * width;
      const anchor = x < 20 ? 'start' : x > pixels - 20 ? 'end' : 'middle';
      return svg('text', {x, 'y': TIMELINE_HEIGHT + 16, 'text-anchor': anchor}, showInstant(time));
    });
    fill(chart, svg('path.all', {d: bars(weights)}), svg('path.marked', {d: bars(marked)}),
      svg('path.axis', {d: `M0,${TIMELINE_HEIGHT + 0.5}H${pixels}`}), labels);
  }

  /** @param {PointerEvent} event */
  function bucketAt(event) {
    const box = element.getBoundingClientRect();
    const count = series.weights.length;
    return Math.max(0, Math.min(count - 1, Math.floor((event.clientX - box.left) / box.width * count)));
  }

  /**
   * @param {number} a
   * @param {number} b
   * @returns {[number, number]}
   */
  const spanning = (a, b) => [Math.min(a, b), Math.max(a, b) + 1];

  assign(element, {
    pointerdown: (/** @type {PointerEvent} */ event) => {
      if (event.button) return;
      const side = handles.findIndex((handle) => handle === event.target);
      dragStart = {bucket: [series.end - 1, series.first][side] ?? bucketAt(event), x: event.clientX};
      element.setPointerCapture(event.pointerId);
    },
    pointermove: (/** @type {PointerEvent} */ event) => {
      const bucket = bucketAt(event);
      const [first, end] = spanning(dragStart?.bucket ?? bucket, bucket);
      if (dragStart) showRange(first, end);
      const title = [first, end].map((edge) => showInstant(series.start + edge * series.step)).join(' to ');
      showTooltip(event, title, dragStart ? [] : series.describe(bucket));
    },
    pointerup: (/** @type {PointerEvent} */ event) => {
      if (!dragStart) return;
      if (Math.abs(event.clientX - dragStart.x) < 3) select(0, series.weights.length);
      else select(...spanning(dragStart.bucket, bucketAt(event)));
      dragStart = null;
    },
    pointercancel: () => {
      dragStart = null;
      showRange(series.first, series.end);
    },
    pointerleave: hideTooltip,
  });
  onWidth(element, (width) => {
    pixels = width;
    draw();
  });

  return {
    element,
    /** @param {Series} newSeries */
    update(newSeries) {
      series = newSeries;
      showRange(series.first, series.end);
      draw();
    },
  };
}
