// Weight over time, as bars. Dragging across it, or moving its two handles, selects a range of buckets.
import {assign, fill, h, onWidth, svg} from '../core/dom.js';
import {roundStep, showInstant} from '../core/format.js';
import {hideTooltip, showTooltip} from './tooltip.js';

// In pixels: the scale's label is above `top`, the bars stand on `base`, and the times are below it.
const TIMELINE = {top: 16, base: 72, height: 92};
const LEAST_DRAG = 3;

/**
 * @typedef {object} Series
 * @property {number} start In nanoseconds.
 * @property {number} step The length of a bucket.
 * @property {number[]} weights
 * @property {number[]} marked The part of each weight that stands out.
 * @property {{weight: number, label: string}} scale The top of the chart.
 * @property {(bucket: number) => [string, string][]} describe
 * @property {number} first The first selected bucket.
 * @property {number} end The bucket after the last selected one.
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

/**
 * An SVG path with a bar for each value.
 * @param {number[]} values
 * @param {number} tallest
 * @param {number} pixels
 */
function barsPath(values, tallest, pixels) {
  const [width, room] = [pixels / values.length, TIMELINE.base - TIMELINE.top];
  return values.map((value, bucket) => {
    const height = value && Math.max(1, value / tallest * room);
    return `M${bucket * width},${TIMELINE.base}v${-height}h${Math.max(width - 1, 1)}v${height}z`;
  }).join('');
}

/**
 * @param {Series} series
 * @param {number} pixels
 */
function timeLabels({start, step, weights}, pixels) {
  const length = step * weights.length;
  return timeTicks(start, start + length, pixels).map((time) => {
    const x = (time - start) / length * pixels;
    const anchor = x < 20 ? 'start' : x > pixels - 20 ? 'end' : 'middle';
    return svg('text', {x, 'y': TIMELINE.base + 16, 'text-anchor': anchor}, showInstant(time));
  });
}

/**
 * @param {Series} series
 * @param {number} pixels
 */
function timelineShapes(series, pixels) {
  const {weights, marked, scale} = series;
  return [
    svg('path.grid', {d: `M0,${TIMELINE.top - 0.5}H${pixels}`}),
    svg('text.scale', {x: 0, y: TIMELINE.top - 5}, scale.label),
    svg('path.all', {d: barsPath(weights, scale.weight, pixels)}),
    svg('path.marked', {d: barsPath(marked, scale.weight, pixels)}),
    svg('path.axis', {d: `M0,${TIMELINE.base + 0.5}H${pixels}`}),
    ...timeLabels(series, pixels),
  ];
}

/**
 * @param {number} a
 * @param {number} b
 * @returns {[number, number]}
 */
function rangeCovering(a, b) {
  return [Math.min(a, b), Math.max(a, b) + 1];
}

export class Timeline {
  /** @type {Series} */
  #series = /** @type {any} */ (null);
  /** @type {{bucket: number, x: number} | null} */
  #dragStart = null;
  #pixels = 0;
  #chart = svg('svg', {'height': TIMELINE.height, 'aria-hidden': true});
  #shades = [h('div.shade'), h('div.shade')];
  #handles = ['Start of range', 'End of range'].map((label, side) => h('div.handle', {
    'role': 'slider', 'tabindex': 0, 'aria-label': label, 'aria-valuemin': 0, 'keydown': (event) => this.#moveHandle(side, event),
  }));
  #select;

  /** @param {(first: number, end: number, gesture?: string) => void} select */
  constructor(select) {
    this.#select = select;
    this.element = h('div.timeline', {
      pointerdown: (event) => this.#startDrag(event),
      pointermove: (event) => this.#hover(event),
      pointerup: (event) => this.#endDrag(event),
      pointercancel: () => this.#cancelDrag(),
      pointerleave: hideTooltip,
    }, this.#chart, this.#shades, this.#handles);
    onWidth(this.element, (width) => {
      this.#pixels = width;
      this.#draw();
    });
  }

  /** @param {Series} series */
  update(series) {
    this.#series = series;
    this.#showRange(series.first, series.end);
    this.#draw();
  }

  get #count() {
    return this.#series.weights.length;
  }

  #draw() {
    if (this.#pixels) fill(this.#chart, timelineShapes(this.#series, this.#pixels));
  }

  /** @param {number} edge */
  #instant(edge) {
    return showInstant(this.#series.start + edge * this.#series.step);
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  #showRange(first, end) {
    const count = this.#count;
    this.#shades[0].style.cssText = `left:0;width:${first / count * 100}%`;
    this.#shades[1].style.cssText = `right:0;width:${(1 - end / count) * 100}%`;
    this.element.classList.toggle('narrowed', end - first < count);
    [first, end].forEach((edge, side) => assign(this.#handles[side], {
      'style': `left:${edge / count * 100}%`, 'aria-valuemax': count, 'aria-valuenow': edge, 'aria-valuetext': this.#instant(edge),
    }));
  }

  /**
   * @param {number} side 0 for the start, 1 for the end.
   * @param {KeyboardEvent} event
   */
  #moveHandle(side, event) {
    const [count, {first, end}] = [this.#count, this.#series];
    const step = {ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -count, End: count}[event.key];
    if (event.key === 'Escape') this.#select(0, count);
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (side) this.#select(first, Math.max(first + 1, Math.min(count, end + step)), 'handle');
    else this.#select(Math.min(end - 1, Math.max(0, first + step)), end, 'handle');
  }

  /** @param {PointerEvent} event */
  #bucketAt(event) {
    const box = this.element.getBoundingClientRect();
    return Math.max(0, Math.min(this.#count - 1, Math.floor((event.clientX - box.left) / box.width * this.#count)));
  }

  /**
   * Dragging a handle leaves the range's other end in place.
   * @param {PointerEvent} event
   */
  #startDrag(event) {
    if (event.button) return;
    const side = this.#handles.findIndex((handle) => handle === event.target);
    const otherEnd = [this.#series.end - 1, this.#series.first][side];
    this.#dragStart = {bucket: otherEnd ?? this.#bucketAt(event), x: event.clientX};
    this.element.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #hover(event) {
    const bucket = this.#bucketAt(event);
    const [first, end] = rangeCovering(this.#dragStart?.bucket ?? bucket, bucket);
    if (this.#dragStart) this.#showRange(first, end);
    showTooltip(event, `${this.#instant(first)} to ${this.#instant(end)}`, this.#dragStart ? [] : this.#series.describe(bucket));
  }

  /** @param {PointerEvent} event */
  #endDrag(event) {
    const start = this.#dragStart;
    if (!start) return;
    this.#dragStart = null;
    if (Math.abs(event.clientX - start.x) < LEAST_DRAG) this.#select(0, this.#count);
    else this.#select(...rangeCovering(start.bucket, this.#bucketAt(event)));
  }

  #cancelDrag() {
    this.#dragStart = null;
    this.#showRange(this.#series.first, this.#series.end);
  }
}
