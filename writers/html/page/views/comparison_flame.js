// The differential flame graph: red where a frame's own amount grew, and blue where it shrank.
import {rootBranch} from '../core/branch.js';
import {CallTree} from '../core/call_tree.js';
import {fill, h, keepingFocus} from '../core/dom.js';
import {showPercent} from '../core/format.js';
import {change} from '../core/state.js';
import {VERDICT_MARKS, showAmount} from '../widgets/changes.js';
import {FLAME_HELP, FlameGraph} from '../widgets/flame.js';
import {functionAt} from '../widgets/frames.js';
import {caption, card, legend, segments, toggle} from '../widgets/parts.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Comparison} Comparison */
/** @typedef {import('../core/branch.js').Branch} Branch */

// A smaller difference than this share of the whole is never drawn in full colour.
const FULL_COLOUR_SHARE = 0.05;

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
  // As in the tables, the change of the rest of the program is taken out of the new side.
  const sides = (/** @type {number} */ shown, /** @type {number} */ other) =>
    byBase ? [shown, other / (1 + comparison.drift)] : [other, shown / (1 + comparison.drift)];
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
      const gain = after - before;
      return {kind: `difference ${gain > 0 ? 'regressed' : 'improved'} ${emphasis(branch.func)}`, tone: Math.min(1, Math.abs(gain) / largest || 0)};
    },
    describe(branch) {
      /** @type {[string, string][]} */
      const figures = [['Total', both(sides(branch.weight, branch.other))]];
      if (!branch.parent) return ['All', figures];
      if (!inverted) figures.push(['Self', both(ownSides(branch))]);
      const [func, verdict] = [functionAt(report, branch.func), verdicts.get(branch.func)];
      if (verdict) figures.push(['The function', verdict]);
      return [func.display ?? func.name, figures];
    },
    choose: (branch) => change({function: branch.func}),
  };
}

export class DifferenceCard {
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
