// Small pieces that several views use.
import {h} from '../core/dom.js';
import {baseName, showPercent} from '../core/format.js';
import {change, fragment} from '../core/state.js';

/** @typedef {import('../core/dom.js').Child} Child */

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
  return h('div.missing', null, h('strong', null, what), h('p', null, how), command && h('code', null, command));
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
 * Nothing when the place is not known.
 * @param {{file: string | null, line: number | null}} place
 */
export function placeLink({file, line}) {
  if (!file) return null;
  return h('a.place', {href: fragment({view: 'source', file, line}), title: file}, baseName(file) + (line ? `:${line}` : ''));
}

/** @param {import('../core/data.js').Suspect} suspect */
export function leakBadge(suspect) {
  return suspect.badge ? h(`span.badge.${suspect.confidence}`, null, suspect.badge) : null;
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
 * A field for the setting `q`. The slash key reaches it.
 * @param {string} label
 */
export function searchField(label) {
  const input = /** @type {HTMLInputElement} */ (h('input', {
    'type': 'search', 'placeholder': label, 'aria-label': label, 'aria-keyshortcuts': '/', 'spellcheck': false,
    'input': () => change({q: input.value}, true),
  }));
  return {
    element: h('label.search', null, input, h('kbd', null, '/')),
    /**
     * Shows the setting, and returns a test for names, or null when nothing is searched for.
     * @param {URLSearchParams} state
     */
    update(state) {
      const text = state.get('q') ?? '';
      if (input.value !== text) input.value = text;
      const wanted = text.trim().toLowerCase();
      return wanted ? (/** @type {string} */ name) => name.toLowerCase().includes(wanted) : null;
    },
  };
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
  return warnings.length > 0 && h('ul.warnings', null, warnings.map(({code, message}) =>
    h('li', {'data-code': code}, h('b', null, code.toLowerCase().replaceAll('_', ' ')), h('span', null, message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase())))));
}
