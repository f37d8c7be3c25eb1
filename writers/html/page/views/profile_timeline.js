// The profile view's first card: the metric, the time range and the thread.
import {bucketWeights} from '../core/call_tree.js';
import {fill, h} from '../core/dom.js';
import {roundStep, showInstant, showWeight} from '../core/format.js';
import {change} from '../core/state.js';
import {caption} from '../widgets/parts.js';
import {Timeline} from '../widgets/timeline.js';

/** @typedef {import('../core/data.js').Profile} Profile */
/** @typedef {import('../core/selection.js').Selection} Selection */
/** @typedef {{label: string, nodes: Uint8Array}} Highlight The stacks that stand out, and what they are. */

// Sampling makes a bucket overshoot. One core is still drawn as one core.
const SCALE_SLACK = 1.1;

/**
 * The runtime's sampler also counts threads that wait for a core, so there can be more of them than cores.
 * @param {Profile} profile
 */
function concurrencyNoun({metric, processors, step, buckets}) {
  if (metric !== 'cpu') return 'thread';
  const sumOf = (/** @type {number[]} */ cells) => cells.reduce((sum, value, at) => at % 3 === 2 ? sum + value : sum, 0);
  const capacity = (processors || Infinity) * step * SCALE_SLACK;
  return buckets.some((cells) => sumOf(cells) > capacity) ? 'busy thread' : 'core';
}

/**
 * How a bucket's weight reads as a rate: time per time is a number of cores or threads.
 * @param {Profile} profile
 */
function rateOf(profile) {
  const {unit, step} = profile;
  const noun = concurrencyNoun(profile);
  const digits = (/** @type {number} */ rate) => Number(rate.toPrecision(3));
  if (unit === 'ns') return {per: step, show: (/** @type {number} */ rate) => `${digits(rate)} ${noun}${digits(rate) === 1 ? '' : 's'}`};
  return {per: step / 1e9, show: (/** @type {number} */ rate) => `${unit === 'count' && rate < 100 ? digits(rate) : showWeight(unit, rate)}/s`};
}

/**
 * A round rate for the top of the chart.
 * @param {Profile} profile
 * @param {ReturnType<typeof rateOf>} rate
 * @param {number[]} weights
 */
function scaleOf(profile, {per, show}, weights) {
  const highest = Math.max(1, ...weights) / per / SCALE_SLACK;
  const unit = profile.unit === 'bytes' ? 1024 ** Math.floor(Math.log2(highest) / 10) : 1;
  const step = roundStep(highest / unit / 5) * unit;
  const top = Math.ceil(highest / step) * step;
  return {weight: top * per, label: show(top)};
}

/** @param {Profile} profile */
function threadPicker({threads}) {
  return /** @type {HTMLSelectElement} */ (h('select', {
    'aria-label': 'Thread', 'data-key': 'thread', 'hidden': threads.length < 2 || null, 'change': (event) => change({thread: event.target.value}),
  }, h('option', {value: ''}, 'All threads'), threads.map((name, index) => h('option', {value: index}, name))));
}

export class TimelineCard {
  #tools = h('div.tools.grow');
  #chart = new Timeline((first, end, gesture) => change({
    from: first > 0 && this.#instant(first) / 1e9,
    to: end < this.profile.buckets.length && this.#instant(end) / 1e9,
  }, gesture));

  /**
   * @param {Profile} profile
   * @param {HTMLElement} metricPicker
   */
  constructor(profile, metricPicker) {
    this.profile = profile;
    this.rate = rateOf(profile);
    this.hasTime = profile.buckets.length > 1;
    this.threadPicker = threadPicker(profile);
    this.element = h('section.card', {'id': 'timeline', 'aria-label': 'Timeline'},
      h('header', null, metricPicker, this.#tools, this.threadPicker), this.hasTime && this.#chart.element);
  }

  /**
   * @param {Selection} selection
   * @param {Highlight | null} highlight
   */
  update(selection, highlight) {
    const {profile} = this;
    const {scope, tree, weights} = selection;
    const marked = highlight ? bucketWeights(profile, tree, scope.thread, highlight.nodes) : weights;
    const {per, show} = this.rate;
    const describe = (/** @type {number} */ bucket) => /** @type {[string, string][]} */ ([
      [profile.title, showWeight(profile.unit, weights[bucket])],
      ['On average', show(weights[bucket] / per)],
      ...highlight ? [[highlight.label, showWeight(profile.unit, marked[bucket])]] : [],
    ]);
    this.#chart.update({...scope, start: profile.start, step: profile.step, weights, marked, scale: scaleOf(profile, this.rate, weights), describe});
    fill(this.#tools, this.#describe(selection));
    this.threadPicker.value = String(scope.thread ?? '');
  }

  /** @param {number} bucket */
  #instant(bucket) {
    return this.profile.start + bucket * this.profile.step;
  }

  /** @param {Selection} selection */
  #describe({scope, whole, narrowed}) {
    const {unit, total} = this.profile;
    const amount = h('b', {id: 'selected'}, showWeight(unit, whole));
    if (!narrowed) return [caption(amount, ' in all.', this.hasTime && ' Drag below to select a range.')];
    const [from, to] = [scope.first, scope.end].map((bucket) => showInstant(this.#instant(bucket)));
    return [caption(amount, ` of ${showWeight(unit, total)}, from ${from} to ${to}`),
      h('button.link', {click: () => change({from: null, to: null, thread: null})}, 'Clear')];
  }
}
