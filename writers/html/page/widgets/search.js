// The field for the setting `q`. The slash key reaches it.
import {h, visible} from '../core/dom.js';
import {change} from '../core/state.js';

/** @param {string} text */
function forSearch(text) {
  return visible(text.replace(/[ \t\n]+/g, ' ')).toLowerCase();
}

export class SearchField {
  #input;
  /** What is searched for; empty when nothing is. */
  text = '';

  /**
   * @param {string} label
   * @param {() => void} next Goes to the next match.
   */
  constructor(label, next) {
    this.#input = /** @type {HTMLInputElement} */ (h('input', {
      'type': 'search', 'placeholder': label, 'aria-label': label, 'aria-keyshortcuts': '/', 'spellcheck': false, 'data-key': 'q',
      'title': 'Enter goes to the next match',
      'input': () => change({q: this.#input.value}, 'search'),
      'keydown': (event) => void (event.key === 'Enter' && this.text && next()),
    }));
    this.element = h('label.search', null, this.#input, h('kbd', null, '/'));
  }

  /**
   * Shows the setting, and returns whether it has changed.
   * @param {URLSearchParams} state
   */
  update(state) {
    const [typed, before] = [state.get('q') ?? '', this.text];
    if (this.#input.value !== typed) this.#input.value = typed;
    this.text = forSearch(typed.trim());
    return this.text !== before;
  }

  /** @param {string[]} spellings Each way in which the page writes one name. */
  matches(spellings) {
    return spellings.some((spelling) => forSearch(spelling).includes(this.text));
  }
}
