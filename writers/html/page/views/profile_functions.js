// The profile view's tables, and the source or the callers of the chosen function.
import {callersOf} from '../core/call_tree.js';
import {isOwn} from '../core/data.js';
import {fill, h} from '../core/dom.js';
import {showPercent, showWeight} from '../core/format.js';
import {revealInEditor} from '../core/host.js';
import {change} from '../core/state.js';
import {categorySplit} from '../widgets/categories.js';
import {functionAt, functionName} from '../widgets/frames.js';
import {listing, revealCurrentLine} from '../widgets/listing.js';
import {caption, card, footnote, missing, placeLink, shareBar} from '../widgets/parts.js';
import {SortableTable} from '../widgets/table.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Profile} Profile */
/** @typedef {import('../core/selection.js').Selection} Selection */

/**
 * The function's heaviest line, or else where it begins.
 * @param {Report} report
 * @param {Profile} profile
 * @param {number} func
 * @returns {import('../core/data.js').Place}
 */
function heaviestPlace(report, profile, func) {
  return profile.lines.filter((row) => row.func === func).sort((a, b) => b.total - a.total).at(0) ?? functionAt(report, func);
}

/**
 * @param {Report} report
 * @param {Profile} profile
 * @param {number} func
 */
export function chooseFunction(report, profile, func) {
  if (!report.functions[func]) return;
  change({function: func});
  revealInEditor(heaviestPlace(report, profile, func));
}

/**
 * @param {Report} report
 * @param {Profile} profile
 * @returns {SortableTable<import('../core/selection.js').SelectedRow>}
 */
export function functionTable(report, {unit, metric}) {
  const atLeast = (/** @type {{isLowerBound?: boolean}} */ row) => row.isLowerBound ? '≥ ' : '';
  return new SortableTable('sort', 50, [
    {key: 'name', title: 'Function', kind: 'name', order: (row) => functionAt(report, row.func).short_name,
      cell: (row) => functionName(functionAt(report, row.func))},
    {key: 'self', title: 'Self', order: (row) => row.self, cell: (row) => showWeight(unit, row.self)},
    {key: 'self_share', title: 'Self share', order: (row) => row.self_share, cell: (row) => shareBar(row.self_share, metric)},
    {key: 'total', title: 'Total', order: (row) => row.total, cell: (row) => atLeast(row) + showWeight(unit, row.total)},
    {key: 'total_share', title: 'Total share', order: (row) => row.total_share, cell: (row) => atLeast(row) + showPercent(row.total_share)},
  ]);
}

/** @param {Profile} profile */
export function typesCard(profile) {
  /** @type {SortableTable<Profile['types'][number]>} */
  const table = new SortableTable('types', 8, [
    {key: 'name', title: 'Type', kind: 'name', cell: (row) => h('span', {title: row.name}, row.short_name)},
    {key: 'total', title: profile.title, cell: (row) => showWeight(profile.unit, row.total)},
    {key: 'share', title: 'Share', cell: (row) => shareBar(row.total / profile.total, profile.metric)},
  ]);
  return profile.types.length > 0 && card('types', 'By type', caption('In the whole recording'), table.update(profile.types));
}

/** @param {Profile} profile */
export function categoriesCard(profile) {
  return profile.categories.length > 1 && card('by-category', `${profile.title} by category`, caption('In the whole recording'), categorySplit(profile));
}

/** Shows one function's source, or its callers if it has no lines. */
export class Inspector {
  element = h('section.card', {'id': 'inspector', 'aria-label': 'Source'});
  #wholeRecordingNote = footnote('The heat covers the whole recording, not the selection.');
  /** @type {number | undefined} The function whose listing is shown. A long listing is slow to build again. */
  #listed;

  /**
   * @param {Report} report
   * @param {Profile} profile
   * @param {import('../core/selection.js').Selector} selector
   */
  constructor(report, profile, selector) {
    this.report = report;
    this.profile = profile;
    this.selector = selector;
  }

  /**
   * @param {number | undefined} func
   * @param {Selection} selection
   */
  update(func, selection) {
    this.#wholeRecordingNote.hidden = !selection.narrowed;
    if (func !== undefined && func === this.#listed) return;
    this.#listed = undefined;
    fill(this.element, func === undefined ? missing('No function to show', 'Widen the range, or clear the search.') :
      this.#contents(func, selection));
    revealCurrentLine(this.element);
  }

  /**
   * @param {number} index
   * @param {Selection} selection
   */
  #contents(index, selection) {
    const {report, profile} = this;
    const [func, place] = [functionAt(report, index), heaviestPlace(report, profile, index)];
    const header = h('header', null, h('h2', {title: func.name}, func.short_name), placeLink(place, profile.metric) ?? caption(func.module));
    if (place.file) {
      this.#listed = index;
      return [header, listing(report, place.file, {profiles: [profile], current: place.line}), this.#wholeRecordingNote];
    }
    const advice = isOwn(func) ? 'Point --symbols at the folder with its PDB.' : 'In your code, the line that leads here carries its share.';
    return [header, this.#callers(index, selection), h('span.spacer'), footnote(`This function has no source lines. ${advice}`)];
  }

  /**
   * @param {number} func
   * @param {Selection} selection
   */
  #callers(func, {tree, samples}) {
    const {report, profile} = this;
    const amount = (/** @type {{func: number, weight: number}} */ row) =>
      (this.selector.isShortened(row.func) || this.selector.isShortened(func) ? '≥ ' : '') + showWeight(profile.unit, row.weight);
    /** @type {SortableTable<{func: number, weight: number}>} */
    const table = new SortableTable('callers', 20, [
      {key: 'name', title: 'Called from', kind: 'name', cell: (row) => functionName(functionAt(report, row.func))},
      {key: 'weight', title: profile.title, cell: amount},
    ]);
    return table.update(callersOf(tree, samples, func), {choose: (row) => chooseFunction(report, profile, row.func)});
  }
}
