// The verdict of a comparison, its culprit, its rows with their intervals, and a differential flame graph.
import {h} from '../core/dom.js';
import {baseName, counted, showCount, showPercent, showSigned} from '../core/format.js';
import {host, revealInEditor} from '../core/host.js';
import {change, indexSetting} from '../core/state.js';
import {changeColumns, showAmount, verdictLabel} from '../widgets/changes.js';
import {frameEmphasis, functionAt, functionName, spellingsOf} from '../widgets/frames.js';
import {caption, card, footnote, placeLink, tile, warningList} from '../widgets/parts.js';
import {SearchField} from '../widgets/search.js';
import {SortableTable} from '../widgets/table.js';
import {DifferenceCard} from './comparison_flame.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Comparison} Comparison */
/** @typedef {import('../core/data.js').ChangedRow} ChangedRow */

const CULPRIT_KINDS = {function: 'The culprit is a function', call: 'The culprit is a function with all that it calls', module: 'The culprit is a module'};

/**
 * A comparison's page has no sources, so only an editor can go to a line.
 * @param {import('../core/data.js').Place} place
 */
function placeName(place) {
  if (host() || !place.file) return placeLink(place);
  return h('span.place', {title: place.file}, baseName(place.file) + (place.line ? `:${place.line}` : ''));
}

/** @param {Comparison} comparison */
function culpritBox({culprit, normalization}) {
  if (!culprit) return null;
  const [before, after] = [culprit.base, culprit.new].map((amount) => showAmount({normalization, unit: culprit.unit}, amount));
  return h('div.culprit', {id: 'culprit'}, caption(CULPRIT_KINDS[culprit.kind]), h('strong', null, culprit.name),
    h('p', null, `${culprit.title}: ${before} → ${after}, `, h('b', null, culprit.shown_change), culprit.shown_interval && ` (${culprit.shown_interval})`,
      culprit.file && ['. Look at ', placeName(culprit)], '.'));
}

/**
 * @param {Report} report
 * @param {Comparison} comparison
 */
function verdictCard(report, comparison) {
  const {whole, sides: [before, after], verdict} = comparison;
  const side = (/** @type {Comparison['sides'][number]} */ {name, recordings}) => recordings > 1 ? `Mean of ${name}` : name;
  return h(`section.card.outcome.${verdict}`, {id: 'verdict'},
    h('div.lead', null, h('h1', null, verdictLabel(verdict)), h('p', null, comparison.summary),
      comparison.advice && h('p.caption', null, comparison.advice)),
    culpritBox(comparison),
    h('div.tiles', null,
      tile(`${comparison.title}, base`, showAmount(comparison, whole.base), side(before)),
      tile(`${comparison.title}, new`, showAmount(comparison, whole.new), side(after)),
      tile('Change in all', whole.shown_change, [whole.shown_interval, whole.verdict].filter(Boolean).join(', ')),
      tile('Threshold', showPercent(comparison.threshold), 'A smaller change does not count')),
    comparison.speed_adjustment && footnote(comparison.speed_adjustment),
    warningList(report.warnings));
}

/** @param {Comparison} comparison */
function totalsCard(comparison) {
  const rows = [...comparison.totals, ...comparison.apart];
  /** @type {SortableTable<import('../core/data.js').FurtherTotal>} */
  const table = new SortableTable('totals', rows.length, [
    {key: 'name', title: 'Total', kind: 'name', cell: (row) => [row.name, comparison.apart.includes(row) && h('small', null, 'decides nothing')]},
    ...changeColumns(comparison, rows).map((column) => ({...column, order: undefined})),
  ]);
  return rows.length > 0 && card('totals', 'Other totals', null, table.update(rows));
}

/**
 * @param {Report} report
 * @param {ChangedRow} row
 */
function rowName(report, row) {
  const name = row.func === undefined ? row.short_name ?? row.name : functionName(report.functions[row.func]);
  return h('span', {title: row.name + (row.base_name ? `, formerly ${row.base_name}` : '')},
    name, row.file && h('small', null, `${baseName(row.file)}${row.line ? `:${row.line}` : ''}`));
}

/**
 * At first it shows the rows that are large enough to matter.
 * @param {Report} report
 * @param {Comparison} comparison
 * @param {'rows' | 'calls'} key
 * @returns {SortableTable<ChangedRow>}
 */
function changeTable(report, comparison, key) {
  const rows = comparison[key];
  const title = key === 'calls' ? 'Function' : comparison.noun.replace(/^./, (letter) => letter.toUpperCase());
  return new SortableTable(key === 'calls' ? 'calls' : 'sort', Math.min(12, Math.max(3, rows.findLastIndex((row) => !row.small) + 1)), [
    {key: 'name', title, kind: 'name', order: (row) => row.name, cell: (row) => rowName(report, row)},
    ...changeColumns(comparison, rows),
  ]);
}

/**
 * @param {Comparison} comparison
 * @param {HTMLElement} search
 * @param {HTMLElement} table
 */
function changesCard({rows, row_count: rowCount, noun, drift, flame}, search, table) {
  return card('changes', `By ${noun}`, [flame && caption('Callees are not included'), h('span.spacer'), search], table,
    drift !== 0 && rows.some((row) => row.relative) &&
      footnote(`The rest of the program moved by ${showSigned(drift, showPercent)}, and that has been taken out of the new amounts.`),
    rowCount > rows.length && h('p.notice', null, `The page holds the first ${showCount(rows.length)} of ${counted(rowCount, noun)}.`));
}

class ComparisonPanel {
  #search = new SearchField('Search', () => this.difference?.flame.goToNextMatch(this.#isMatch));
  #isMatch = (/** @type {number} */ func) => this.#search.matches(spellingsOf(functionAt(this.report, func)));

  /** @param {Report} report */
  constructor(report) {
    const comparison = this.comparison = /** @type {Comparison} */ (report.comparison);
    this.report = report;
    this.difference = comparison.flame && new DifferenceCard(report, comparison, comparison.flame);
    this.tables = {calls: changeTable(report, comparison, 'calls'), rows: changeTable(report, comparison, 'rows')};
    this.element = h('div.stack', null, verdictCard(report, comparison), totalsCard(comparison),
      comparison.calls.length > 0 && card('calls', 'Calls that changed', caption('Each with all that it calls'), this.tables.calls.element),
      changesCard(comparison, this.#search.element, this.tables.rows.element), this.difference?.element);
  }

  /** @param {URLSearchParams} state */
  update(state) {
    const isNewSearch = this.#search.update(state);
    const chosen = indexSetting(state, 'function', this.report.functions.length) ?? this.comparison.culprit?.func ?? null;
    const isFound = (/** @type {ChangedRow} */ row) =>
      this.#search.matches([row.name, row.short_name ?? '']) || (row.func !== undefined && this.#isMatch(row.func));
    for (const key of /** @type {const} */ (['calls', 'rows'])) {
      this.tables[key].update(this.comparison[key].filter(isFound), {isChosen: (row) => row.func === chosen, choose: (row) => this.#choose(row)});
    }
    this.difference?.update(state, frameEmphasis(this.#search.text ? this.#isMatch : null, chosen));
    if (isNewSearch && this.#search.text) this.difference?.flame.scrollToMatch(this.#isMatch);
  }

  /** @param {ChangedRow} row */
  #choose(row) {
    change({function: row.func ?? null});
    this.difference?.flame.scrollToMatch((func) => func === row.func);
    revealInEditor(row);
  }
}

/**
 * @param {Report} report
 * @returns {import('../main.js').View}
 */
export function comparisonView(report) {
  return new ComparisonPanel(report);
}
