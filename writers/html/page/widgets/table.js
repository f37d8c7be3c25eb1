// A sortable table that shows its first rows, and more on request.
import {fill, h, keepingFocus} from '../core/dom.js';
import {showCount} from '../core/format.js';
import {adjust, currentState} from '../core/state.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {(row: Row) => import('../core/dom.js').Child | import('../core/dom.js').Child[]} cell
 * @property {(row: Row) => number | string} [order] Without it, the column does not sort.
 * @property {'name' | 'text'} [kind] Otherwise a figure. The name takes the spare width.
 */
/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {string} [sortedBy] The column that sorts until the reader picks one.
 * @property {(row: Row) => boolean} [isChosen]
 * @property {(row: Row) => void} [choose] Called for a click on the row, or for Enter on its name.
 */

const MORE_ROWS = 100;

/** @param {KeyboardEvent} event */
function moveBetweenRows(event) {
  const row = /** @type {Element} */ (event.target).closest('tr');
  const next = {ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling}[event.key];
  const button = next?.querySelector('button');
  if (!button) return;
  event.preventDefault();
  button.focus();
}

/** @template Row */
export class SortableTable {
  element = h('div.table');
  #setting;
  #rowLimit;

  /**
   * @param {string} setting Keeps the order: a column's key, after "-" for the reverse.
   * @param {number} firstRows
   * @param {Column<Row>[]} columns
   */
  constructor(setting, firstRows, columns) {
    this.#setting = setting;
    this.#rowLimit = firstRows;
    this.columns = columns;
  }

  /**
   * @param {Row[]} rows In their natural order.
   * @param {TableOptions<Row>} [options]
   */
  update(rows, options = {}) {
    const sorting = this.#sorting(options.sortedBy);
    const lines = sortRows(rows, sorting).slice(0, this.#rowLimit).map((row, index) => this.#line(row, index, options));
    const showMore = () => {
      this.#rowLimit += MORE_ROWS;
      this.update(rows, options);
    };
    keepingFocus(this.element, () => fill(this.element,
      h('table', null,
        h('thead', null, h('tr', null, this.columns.map((column) => this.#heading(column, sorting)))),
        h('tbody', {keydown: moveBetweenRows}, lines)),
      !rows.length && h('p.footnote', null, 'Nothing to show.'),
      rows.length > lines.length && h('button.more', {'data-key': `${this.#setting}-more`, 'click': showMore},
        `Show more (${showCount(lines.length)} of ${showCount(rows.length)})`)));
    return this.element;
  }

  /**
   * Figures sort downwards at first, and text upwards.
   * @returns {Sorting<Row>}
   */
  #sorting(fallback = '') {
    const wanted = currentState().get(this.#setting) ?? fallback;
    const reversed = wanted.startsWith('-');
    const column = this.columns.find(({key}) => key === wanted.replace('-', ''));
    return {column, reversed, ascending: Boolean(column?.kind) !== reversed};
  }

  /**
   * @param {Column<Row>} column
   * @param {Sorting<Row>} sorting
   */
  #heading(column, sorting) {
    const sorts = column === sorting.column;
    const click = () => adjust({[this.#setting]: (sorts && !sorting.reversed ? '-' : '') + column.key});
    return h(`th.${column.kind ?? 'figure'}`,
      {'scope': 'col', 'data-heading': column.key, 'aria-sort': !sorts ? null : sorting.ascending ? 'ascending' : 'descending'},
      column.order ? h('button', {'data-key': `${this.#setting}-${column.key}`, click}, column.title) : column.title);
  }

  /**
   * The name of a row that can be chosen is a button, so that the keyboard reaches it.
   * @param {Row} row
   * @param {number} index
   * @param {TableOptions<Row>} options
   */
  #line(row, index, {isChosen, choose}) {
    const cells = this.columns.map((column) => {
      const [name, ...rest] = [column.cell(row)].flat();
      const isButton = choose && column.kind === 'name';
      return h(`td.${column.kind ?? 'figure'}`, {'data-column': column.key},
        isButton ? h('button', {'data-key': `${this.#setting}-${index}`}, name) : name, rest);
    });
    const click = (/** @type {MouseEvent} */ event) => /** @type {Element} */ (event.target).closest('a') || choose?.(row);
    return h('tr', {'aria-current': isChosen?.(row) || null, 'class': choose && 'choosable', click}, cells);
  }
}

/**
 * @template Row
 * @typedef {{column: Column<Row> | undefined, reversed: boolean, ascending: boolean}} Sorting
 */

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Sorting<Row>} sorting
 */
function sortRows(rows, {column, ascending}) {
  const order = column?.order;
  if (!order) return rows;
  return [...rows].sort((a, b) => {
    const [left, right] = ascending ? [order(a), order(b)] : [order(b), order(a)];
    return left < right ? -1 : Number(left > right);
  });
}
