// The verdict of a comparison, its rows with their intervals, and a differential flame graph.
import {rootBranch} from '../core/branch.js';
import {CallTree} from '../core/call_tree.js';
import {fill, h, keepingFocus} from '../core/dom.js';
import {baseName, counted, showCount, showPercent, showSigned, showWeight} from '../core/format.js';
import {revealInEditor} from '../core/host.js';
import {change, indexSetting} from '../core/state.js';
import {FLAME_HELP, FlameGraph} from '../widgets/flame.js';
import {frameEmphasis, functionAt, functionName, spellingsOf} from '../widgets/frames.js';
import {caption, card, footnote, legend, segments, tile, toggle, warningList} from '../widgets/parts.js';
import {SearchField} from '../widgets/search.js';
import {SortableTable} from '../widgets/table.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Comparison} Comparison */
/** @typedef {import('../core/data.js').Change} Change */
/** @typedef {import('../core/branch.js').Branch} Branch */

const VERDICT_MARKS = {regressed: '▲', improved: '▼', unchanged: '●', inconclusive: '?'};
// A smaller difference than this share of the whole is never drawn in full colour.
const FULL_COLOUR_SHARE = 0.05;

/**
 * @param {Comparison} comparison
 * @param {number} amount
 */
function showAmount({normalization, unit}, amount) {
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
function verdictLabel(verdict) {
  return h(`span.verdict.${verdict}`, null, h('i', {'aria-hidden': true}, VERDICT_MARKS[verdict]), verdict);
}

/**
 * @param {Report} report
 * @param {Comparison} comparison
 */
function verdictCard(report, comparison) {
  const {whole, sides: [before, after], verdict} = comparison;
  const side = (/** @type {Comparison['sides'][number]} */ {name, recordings}) =>
    recordings > 1 ? `Mean of ${name}` : name;
  return h(`section.card.outcome.${verdict}`, {id: 'verdict'},
    h('div.lead', null, h('h1', null, verdictLabel(verdict)), h('p', null, comparison.summary),
      comparison.advice && h('p.caption', null, comparison.advice)),
    h('div.tiles', null,
      tile(`${comparison.title}, base`, showAmount(comparison, whole.base), side(before)),
      tile(`${comparison.title}, new`, showAmount(comparison, whole.new), side(after)),
      tile('Change in all', whole.shown_change, [whole.shown_interval, whole.verdict].filter(Boolean).join(', ')),
      tile('Smallest change that matters', showPercent(comparison.threshold), 'Set with --threshold')),
    warningList(report.warnings));
}

/**
 * @param {Report} report
 * @param {Comparison} comparison
 * @returns {import('../widgets/table.js').Column<Comparison['rows'][number]>[]}
 */
function comparisonColumns(report, comparison) {
  const amount = (/** @type {number} */ value) => showAmount(comparison, value);
  /** @type {import('../widgets/table.js').Column<Comparison['rows'][number]>[]} */
  const intervals = [
    {key: 'plot', title: '', cell: (row) => row.shown_interval && intervalPlot(row)},
    {key: 'interval', title: `${Number((comparison.confidence * 100).toFixed(1))}% interval`, kind: 'text', cell: (row) => caption(row.shown_interval)},
  ];
  return [
    {key: 'name', title: comparison.noun.replace(/^./, (letter) => letter.toUpperCase()), kind: 'name', order: (row) => row.name,
      cell: (row) => h('span', {title: row.name + (row.base_name ? `, formerly ${row.base_name}` : '')},
        row.func === undefined ? row.name : functionName(report.functions[row.func]),
        row.file && h('small', null, `${baseName(row.file)}${row.line ? `:${row.line}` : ''}`))},
    {key: 'base', title: 'Base', order: (row) => row.base, cell: (row) => amount(row.base)},
    {key: 'new', title: 'New', order: (row) => row.new, cell: (row) => amount(row.new)},
    {key: 'cost', title: 'Cost', order: (row) => row.cost, cell: (row) => showSigned(row.cost, amount)},
    {key: 'change', title: 'Change', order: (row) => row.change ?? Infinity, cell: (row) => h(row.verdict === 'unchanged' ? 'span' : 'b', null, row.shown_change)},
    ...comparison.rows.some((row) => row.shown_interval) ? intervals : [],
    {key: 'verdict', title: 'Verdict', kind: 'text', order: (row) => row.verdict, cell: (row) => verdictLabel(row.verdict)},
  ];
}

/**
 * @param {Report} report
 * @param {Comparison} comparison
 * @param {boolean} byBase The frames' widths are the base's amounts.
 * @param {boolean} inverted Then all of a frame's amount is one function's own.
 * @param {(func: number) => string} emphasis
 * @returns {import('../widgets/flame.js').Painter}
 */
function differencePainter(report, comparison, byBase, inverted, emphasis) {
  const verdicts = new Map(comparison.rows.map((row) => [row.func, row.verdict]));
  const sides = (/** @type {number} */ shown, /** @type {number} */ other) => byBase ? [shown, other] : [other, shown];
  const ownSides = (/** @type {Branch} */ branch) => inverted ? sides(branch.weight, branch.other) : sides(branch.self, branch.otherSelf);
  const both = (/** @type {number[]} */ amounts) => amounts.map((amount) => showAmount(comparison, amount)).join(' → ');
  const largest = comparison.rows.reduce((most, row) => Math.max(most, Math.abs(row.cost)), comparison.whole.base * FULL_COLOUR_SHARE);
  const mark = (/** @type {Branch} */ branch) => {
    const verdict = verdicts.get(branch.func);
    return (verdict === 'regressed' || verdict === 'improved') && (inverted ? branch.depth === 1 : branch.self) ? `${VERDICT_MARKS[verdict]} ` : '';
  };
  return {
    label: (branch) => mark(branch) + functionAt(report, branch.func).short_name,
    figure: (branch) => both(sides(branch.weight, branch.other)),
    paint(branch) {
      const [before, after] = ownSides(branch);
      const gain = after / (1 + comparison.drift) - before;
      return {kind: `difference ${gain > 0 ? 'regressed' : 'improved'} ${emphasis(branch.func)}`, tone: Math.min(1, Math.abs(gain) / largest || 0)};
    },
    describe(branch) {
      /** @type {[string, string][]} */
      const figures = [['Total', both(sides(branch.weight, branch.other))]];
      if (!branch.parent) return ['All', figures];
      if (!inverted) figures.push(['Self', both(ownSides(branch))]);
      const verdict = verdicts.get(branch.func);
      if (verdict) figures.push(['The function', verdict]);
      return [functionAt(report, branch.func).name, figures];
    },
    choose: (branch) => change({function: branch.func}),
  };
}

class DifferenceCard {
  flame = new FlameGraph('Differential flame graph');
  #controls = h('div.tools.grow');
  /** @type {Map<string, Branch>} */
  #roots = new Map();

  /**
   * @param {Report} report
   * @param {Comparison} comparison
   * @param {NonNullable<Comparison['flame']>} data
   */
  constructor(report, comparison, data) {
    this.report = report;
    this.comparison = comparison;
    this.data = data;
    this.tree = new CallTree(data.tree);
    this.element = card('flame', 'Differential flame graph', this.#controls, this.flame.element,
      h('footer', null, legend([['regressed', '▲ More of its own'], ['improved', '▼ Less of its own']]), caption(FLAME_HELP)),
      data.pruned_share > 0 && h('p.notice', null, `To keep the page small, stacks with ${showPercent(data.pruned_share)} ` +
        'of the weight have frames shortened to [pruned]. The table is exact.'));
  }

  /**
   * @param {URLSearchParams} state
   * @param {(func: number) => string} emphasis
   */
  update(state, emphasis) {
    const [byBase, inverted] = [state.get('width') === 'base', state.has('inverted')];
    keepingFocus(this.#controls, () => fill(this.#controls,
      toggle(state, 'inverted', 'Inverted', 'Innermost functions first, with their callers below'), h('span.spacer'), caption('Widths of'),
      segments('Widths', [['base', 'Base'], ['new', 'New']], byBase ? 'base' : 'new', (width) => change({width, zoom: null}))));
    this.flame.update(this.#root(byBase, inverted), differencePainter(this.report, this.comparison, byBase, inverted, emphasis));
  }

  /**
   * @param {boolean} byBase
   * @param {boolean} inverted
   */
  #root(byBase, inverted) {
    const key = `${byBase} ${inverted}`;
    const root = this.#roots.get(key) ?? rootBranch(this.tree, this.#samples(byBase), {inverted});
    this.#roots.set(key, root);
    return root;
  }

  /** @param {boolean} byBase */
  #samples(byBase) {
    const [shown, other] = byBase ? [this.data.base, this.data.new] : [this.data.new, this.data.base];
    return shown.map((weight, node) => ({node: this.tree.nodeOf[node], thread: 0, weight, other: other[node]}))
      .filter((sample) => sample.weight || sample.other).sort((a, b) => a.node - b.node);
  }
}

/**
 * @param {Comparison} comparison
 * @param {HTMLElement} search
 * @param {HTMLElement} table
 */
function changesCard({rows, row_count: rowCount, noun, drift, flame}, search, table) {
  return card('changes', `By ${noun}`, [flame && caption('Callees are not included'), h('span.spacer'), search], table,
    rows.some((row) => row.relative) && footnote('Change, cost and colours are measured against the rest of the program' +
      (drift ? `, which moved by ${showSigned(drift, showPercent)}.` : '.')),
    rowCount > rows.length && h('p.notice', null, `The page holds the first ${showCount(rows.length)} of ${counted(rowCount, noun)}.`));
}

/** @param {Comparison['rows'][number]} row */
function chooseChange(row) {
  change({function: row.func ?? null});
  revealInEditor(row);
}

/**
 * @param {Report} report
 * @returns {import('../main.js').View}
 */
export function comparisonView(report) {
  const comparison = /** @type {Comparison} */ (report.comparison);
  const {rows} = comparison;
  const difference = comparison.flame && new DifferenceCard(report, comparison, comparison.flame);
  const isMatch = (/** @type {number} */ func) => search.matches(spellingsOf(functionAt(report, func)));
  /** @type {SearchField} */
  const search = new SearchField('Search', () => difference?.flame.goToNextMatch(isMatch));
  const firstRows = Math.min(12, Math.max(3, rows.findLastIndex((row) => !row.small) + 1));
  const table = new SortableTable('sort', firstRows, comparisonColumns(report, comparison));
  return {
    element: h('div.stack', null, verdictCard(report, comparison), changesCard(comparison, search.element, table.element), difference?.element),
    update(state) {
      const isNewSearch = search.update(state);
      const chosen = indexSetting(state, 'function', report.functions.length);
      table.update(rows.filter((row) => search.matches([row.name]) || (row.func !== undefined && isMatch(row.func))),
        {isChosen: (row) => row.func === chosen, choose: chooseChange});
      difference?.update(state, frameEmphasis(search.text ? isMatch : null, chosen));
      if (isNewSearch && search.text) difference?.flame.scrollToMatch(isMatch);
    },
  };
}
