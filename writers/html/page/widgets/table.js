// A sortable table that shows its first rows, and more on request.
import {fill, h, keepingFocus} from '../core/dom.js';
import {showCount} from '../core/format.js';
import {change, currentState} from '../core/state.js';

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
 * @param {string} setting Keeps the order: a column's key, after "-" for the reverse.
 * @param {number} firstRows
 */
export function sortableTable(setting, firstRows) {
  const element = h('div.table');
  let shown = firstRows;

  /**
   * @param {Column<Row>[]} columns
   * @param {Row[]} rows In their natural order.
   * @param {{sortedBy?: string, isChosen?: (row: Row) => boolean, choose?: (row: Row) => void}} [options]
   */
  function update(columns, rows, options = {}) {
    const wanted = currentState().get(setting) ?? options.sortedBy ?? '';
    const reversed = wanted.startsWith('-');
    const sorting = columns.find((column) => column.key === wanted.replace('-', ''));
    const order = sorting?.order;
    const ascending = Boolean(sorting?.kind) !== reversed;
    const sorted = !order ? rows : [...rows].sort((a, b) => {
      const [left, right] = ascending ? [order(a), order(b)] : [order(b), order(a)];
      return left < right ? -1 : Number(left > right);
    });

    const heading = (/** @type {Column<Row>} */ column) => h(`th.${column.kind ?? 'figure'}`,
      {'scope': 'col', 'aria-sort': column !== sorting ? null : ascending ? 'ascending' : 'descending'},
      !column.order ? column.title : h('button', {
        'data-key': column.key,
        'click': () => change({[setting]: (column === sorting && !reversed ? '-' : '') + column.key}, true),
      }, column.title));
    const line = (/** @type {Row} */ row) => h('tr',
      {'aria-current': options.isChosen?.(row) || null, 'class': options.choose && 'choosable', 'click': () => options.choose?.(row)},
      columns.map((column) => h(`td.${column.kind ?? 'figure'}`, {'data-column': column.key}, column.cell(row))));
    const showMore = () => {
      shown += 100;
      update(columns, rows, options);
    };

    keepingFocus(element, () => fill(element,
      h('table', null, h('thead', null, h('tr', null, columns.map(heading))), h('tbody', null, sorted.slice(0, shown).map(line))),
      !rows.length && h('p.footnote', null, 'Nothing to show.'),
      rows.length > shown && h('button.more', {'data-key': 'more', 'click': showMore},
        `Show more (${showCount(shown)} of ${showCount(rows.length)})`)));
  }
  return {element, update};
}
