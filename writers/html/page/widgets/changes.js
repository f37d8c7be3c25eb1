// How a comparison's amounts, intervals and verdicts look.
import {h} from '../core/dom.js';
import {showPercent, showSigned, showWeight} from '../core/format.js';
import {caption} from './parts.js';

/** @typedef {import('../core/data.js').Comparison} Comparison */
/** @typedef {import('../core/data.js').Change} Change */

export const VERDICT_MARKS = {regressed: '▲', improved: '▼', unchanged: '●', inconclusive: '?'};

/**
 * @param {Pick<Comparison, 'normalization' | 'unit'>} comparison
 * @param {number} amount
 */
export function showAmount({normalization, unit}, amount) {
  if (normalization === 'share') return showPercent(amount);
  const isSmall = amount > 0 && amount < 100 && unit !== 'ns' && !Number.isInteger(amount);
  const shown = isSmall ? `${Number(amount.toPrecision(3))}${unit === 'bytes' ? ' B' : ''}` : showWeight(unit, amount);
  return shown + {none: '', time: '/s', work: '/unit'}[normalization];
}

/**
 * The interval as a line and the estimate as a dot, on a scale from -100% to +100%.
 * @param {Change} row
 */
function intervalPlot({change: estimate, low, high, verdict}) {
  const at = (/** @type {number | null} */ value) => 50 + 50 * Math.max(-1, Math.min(1, value ?? 1));
  return h(`span.interval.${verdict}`, {'aria-hidden': true},
    low !== null && h('i', {style: `left:${at(low)}%;right:${100 - at(high)}%`}), h('b', {style: `left:${at(estimate)}%`}));
}

/** @param {Change['verdict']} verdict */
export function verdictLabel(verdict) {
  return h(`span.verdict.${verdict}`, null, h('i', {'aria-hidden': true}, VERDICT_MARKS[verdict]), verdict);
}

/**
 * The columns after a row's name. A row with a unit is of another metric than the comparison's.
 * @template {Change & {unit?: Comparison['unit']}} Row
 * @param {Comparison} comparison
 * @param {Row[]} rows
 * @returns {import('./table.js').Column<Row>[]}
 */
export function changeColumns({normalization, unit: usual, confidence}, rows) {
  const amount = (/** @type {{unit?: Comparison['unit']}} */ {unit = usual}, /** @type {number} */ value) => showAmount({normalization, unit}, value);
  /** @type {import('./table.js').Column<Row>[]} */
  const intervals = [
    {key: 'plot', title: '', cell: (row) => row.shown_interval && intervalPlot(row)},
    {key: 'interval', title: `${Number((confidence * 100).toFixed(1))}% interval`, kind: 'text', cell: (row) => caption(row.shown_interval)},
  ];
  return [
    {key: 'base', title: 'Base', order: (row) => row.base, cell: (row) => amount(row, row.base)},
    {key: 'new', title: 'New', order: (row) => row.new, cell: (row) => amount(row, row.new)},
    {key: 'cost', title: 'Cost', order: (row) => row.cost, cell: (row) => showSigned(row.cost, (size) => amount(row, size))},
    {key: 'change', title: 'Change', order: (row) => row.change ?? Infinity,
      cell: (row) => h(row.verdict === 'unchanged' ? 'span' : 'b', null, row.shown_change)},
    ...rows.some((row) => row.shown_interval) ? intervals : [],
    {key: 'verdict', title: 'Verdict', kind: 'text', order: (row) => row.verdict, cell: (row) => verdictLabel(row.verdict)},
  ];
}
