// Small pieces that several views use.
import {h} from '../core/dom.js';
import {baseName, showPercent} from '../core/format.js';
import {METRICS, commandToOffer, isFilteredOut} from '../core/metrics.js';
import {change, fragment} from '../core/state.js';

/** @typedef {import('../core/dom.js').Child} Child */

/** What the source view shows until the reader chooses. */
export const DEFAULT_LAYERS = ['cpu', 'alloc', 'leaks'];

/**
 * @param {string} id
 * @param {string} title
 * @param {Child | Child[]} aside Beside the title.
 * @param {(Child | Child[])[]} content
 */
export function card(id, title, aside, ...content) {
  return h('section.card', {id, 'aria-label': title}, h('header', null, h('h2', null, title), aside), ...content);
}

/** @param {Child[]} text */
export function caption(...text) {
  return h('span.caption', null, text);
}

/** @param {Child[]} text */
export function footnote(...text) {
  return h('p.footnote', null, text);
}

/**
 * Stands where data would be, and says how to get it.
 * @param {string} what
 * @param {string} how
 * @param {string} [command]
 */
export function missing(what, how, command) {
  return h('div.missing', null, h('strong', null, what), h('p', null, how), command && h('code', null, commandToOffer(command)));
}

/**
 * Says why the page has no profile of a metric.
 * @param {import('../core/data.js').Report} report
 * @param {string} metric
 */
export function missingMetric(report, metric) {
  const {noun, none, how, command} = METRICS[metric];
  if (!isFilteredOut(report, metric)) return missing(none, how, command);
  return missing(`The filters leave no ${noun}`, 'The recording has some. To see them, make the report without these options:', report.options);
}

/**
 * @param {number} share
 * @param {string} layer The class that gives the colour.
 */
export function bar(share, layer) {
  return h(`span.bar.${layer}`, {'aria-hidden': true}, share > 0 && h('i', {style: `width:${Math.min(share, 1) * 100}%`}));
}

/**
 * @param {number} share
 * @param {string} layer
 */
export function shareBar(share, layer) {
  return h('span.share', null, bar(share, layer), h('span', null, showPercent(share)));
}

/**
 * A link to a source line. Nothing when the place is not known.
 * @param {import('../core/data.js').Place} place
 * @param {string} [layer] The metric that the line is named for, which the source view must show.
 */
export function placeLink({file, line}, layer) {
  if (!file) return null;
  const layers = layer && !DEFAULT_LAYERS.includes(layer) ? layer : null;
  return h('a.place', {href: fragment({view: 'source', file, line, layers}), title: file}, baseName(file) + (line ? `:${line}` : ''));
}

/** @param {{badge: string | null, confidence: string}} leak */
export function leakBadge({badge, confidence}) {
  return badge ? h(`span.badge.${confidence}`, null, badge) : null;
}

/**
 * A button that switches a setting on and off.
 * @param {URLSearchParams} state
 * @param {string} key
 * @param {string} label
 * @param {string} title
 */
export function toggle(state, key, label, title) {
  const on = state.has(key);
  return h('button.toggle', {'aria-pressed': on, 'data-key': key, title, click: () => change({[key]: !on, zoom: null})}, label);
}

/**
 * Buttons of which one is pressed.
 * @param {string} label
 * @param {[string, string][]} choices Values and labels.
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function segments(label, choices, chosen, choose) {
  return h('div.segments', {role: 'group', 'aria-label': label}, choices.map(([value, text]) =>
    h('button', {'aria-pressed': value === chosen, 'data-key': value, click: () => choose(value)}, text)));
}

/** @param {[string, string][]} entries Classes of swatches, and labels. */
export function legend(entries) {
  return h('span.legend', null, entries.map(([kind, label]) => h(`span.${kind}`, null, h('i'), label)));
}

/**
 * One headline figure.
 * @param {string} label
 * @param {string} value
 * @param {string} detail
 */
export function tile(label, value, detail) {
  return h('div.tile', null, caption(label), h('strong', null, value), caption(detail));
}

/** @param {import('../core/data.js').Report['warnings']} warnings */
export function warningList(warnings) {
  // A message that begins with a file's name keeps its spelling.
  const asSentence = (/** @type {string} */ message) => message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return warnings.length > 0 && h('ul.warnings', null, warnings.map(({code, message}) =>
    h('li', {'data-code': code}, h('b', null, code.toLowerCase().replaceAll('_', ' ')), h('span', null, asSentence(message)))));
}
