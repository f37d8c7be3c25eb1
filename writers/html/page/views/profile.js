// One metric at a time: a timeline, a flame graph, the hot functions and the chosen function's source.
import {weightOf} from '../core/call_tree.js';
import {linesBySelf, profileOf} from '../core/data.js';
import {fill, h, keepingFocus} from '../core/dom.js';
import {showPercent, showWeight} from '../core/format.js';
import {host} from '../core/host.js';
import {metricLabel, metricNames} from '../core/metrics.js';
import {SELECTION_SETTINGS, Selector} from '../core/selection.js';
import {change, indexSetting} from '../core/state.js';
import {frameLegend} from '../widgets/categories.js';
import {FLAME_HELP, FlameGraph} from '../widgets/flame.js';
import {frameEmphasis, omissions, profilePainter, spellingsOf} from '../widgets/frames.js';
import {caption, card, missingMetric, segments, toggle} from '../widgets/parts.js';
import {SearchField} from '../widgets/search.js';
import {Inspector, categoriesCard, chooseFunction, functionTable, typesCard} from './profile_functions.js';
import {TimelineCard} from './profile_timeline.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Profile} Profile */
/** @typedef {import('../core/selection.js').Selection} Selection */

const DOUBLE_CLICK_MS = 500;
const INSPECTOR_PIXELS_IN_VIEW = 260;

/** @param {URLSearchParams} state */
function shapeToggles(state) {
  return [
    toggle(state, 'inverted', 'Inverted', 'Innermost functions first, with their callers below'),
    toggle(state, 'threads', 'By thread', 'A separate tower for each thread'),
    toggle(state, 'own', 'Your code only', 'Charge every other frame to the code of yours that called it'),
  ];
}

class ProfilePanel {
  #flame = new FlameGraph('Flame graph');
  #search = new SearchField('Search functions', () => this.#isMatch && this.#flame.goToNextMatch(this.#isMatch));
  #toggles = h('div.tools.grow');
  #matched = h('output.caption');
  #shareBasis = h('span.caption');
  /** @type {((func: number) => boolean) | null} */
  #isMatch = null;
  /** @type {{key: string, selection: Selection} | undefined} */
  #cached;
  #scrollTimer = 0;

  /**
   * @param {Report} report
   * @param {Profile} profile
   * @param {HTMLElement} metricPicker
   */
  constructor(report, profile, metricPicker) {
    this.report = report;
    this.profile = profile;
    this.selector = new Selector(report, profile);
    this.timeline = new TimelineCard(profile, metricPicker);
    this.table = functionTable(report, profile);
    this.inspector = new Inspector(report, profile, this.selector);
    this.element = h(`div.stack.${profile.metric}`, null, this.timeline.element, this.#flameCard(),
      h('div.pair.tall', null, card('functions', 'Hot functions', this.#shareBasis, this.table.element), this.inspector.element),
      typesCard(profile), categoriesCard(profile));
    this.#flame.element.addEventListener('click', () => clearTimeout(this.#scrollTimer), {capture: true});
  }

  /** @param {URLSearchParams} state */
  update(state) {
    const selection = this.#select(state);
    const picked = indexSetting(state, 'function', this.report.functions.length);
    const isNewSearch = this.#search.update(state);
    if (isNewSearch) this.#findMatches();
    const highlight = this.#highlight(selection, picked);
    this.timeline.update(selection, highlight);
    keepingFocus(this.#toggles, () => fill(this.#toggles, shapeToggles(state)));
    fill(this.#matched, this.#isMatch && highlight && this.#describeMatches(selection, highlight.nodes));
    this.#showFlame(selection, picked);
    if (isNewSearch && this.#isMatch) this.#flame.scrollToMatch(this.#isMatch);
    this.#showFunctions(selection, picked);
  }

  #flameCard() {
    const help = caption(this.profile.has_ticks && 'Percentages are of time. ', FLAME_HELP);
    return card('flame', 'Flame graph', [this.#toggles, this.#matched, this.#search.element], this.#flame.element,
      h('footer', null, frameLegend(this.report, this.profile), help),
      omissions(this.profile).map((text) => h('p.notice', null, text)));
  }

  /** @param {URLSearchParams} state */
  #select(state) {
    const key = JSON.stringify(SELECTION_SETTINGS.map((name) => state.get(name)));
    if (key !== this.#cached?.key) this.#cached = {key, selection: this.selector.select(state)};
    return this.#cached.selection;
  }

  #findMatches() {
    const matches = this.#search.text ? this.report.functions.map((func) => this.#search.matches(spellingsOf(func))) : null;
    this.#isMatch = matches && ((func) => matches[func] ?? false);
  }

  /**
   * @param {Selection} selection
   * @param {number | null} picked
   */
  #highlight({tree}, picked) {
    if (this.#isMatch) return {label: 'Matches', nodes: tree.stacksWith(this.#isMatch)};
    return picked === null ? null : {label: 'Chosen function', nodes: tree.stacksWith((func) => func === picked)};
  }

  /**
   * @param {Selection} selection
   * @param {Uint8Array} nodes
   */
  #describeMatches({samples, whole}, nodes) {
    const isLowerBound = this.profile.functions.some(({func}) => this.#isMatch?.(func) && this.selector.isShortened(func));
    const weight = weightOf(samples.filter((sample) => nodes[sample.node]));
    return `${isLowerBound ? 'At least ' : ''}${showPercent(weight / (whole || 1))} matches`;
  }

  /**
   * @param {Selection} selection
   * @param {number | null} picked
   */
  #showFlame({root, whole, inverted, rows}, picked) {
    const {report, profile} = this;
    const painter = profilePainter(report, profile, {whole, emphasis: frameEmphasis(this.#isMatch, picked), invertedRows: inverted ? rows : null});
    this.#flame.update(root, {...painter, choose: ({func}) => this.#chooseFrame(func)});
  }

  /**
   * Brings the function's source into view, once it is clear that no second click is coming.
   * @param {number} func
   */
  #chooseFrame(func) {
    chooseFunction(this.report, this.profile, func);
    const below = () => this.inspector.element.getBoundingClientRect().top + INSPECTOR_PIXELS_IN_VIEW - innerHeight;
    if (!host()) this.#scrollTimer = setTimeout(() => scrollBy({top: Math.max(0, below()), behavior: 'smooth'}), DOUBLE_CLICK_MS);
  }

  /**
   * Until the reader picks a function, the one with the hottest line is shown.
   * @param {Selection} selection
   * @param {number | null} picked
   */
  #showFunctions(selection, picked) {
    const {report, profile} = this;
    const rows = selection.rows.filter((row) => this.#isMatch?.(row.func) ?? true);
    const hottest = linesBySelf(profile).at(0)?.func;
    const chosen = picked ?? (rows.find((row) => row.func === hottest) ?? rows.at(0))?.func;
    const countsTicks = selection.asInTop && profile.has_ticks;
    fill(this.#shareBasis, countsTicks ? 'Shares count each sampler tick once' : `Shares are of ${showWeight(profile.unit, selection.whole)}`);
    this.table.update(rows, {sortedBy: 'self', isChosen: (row) => row.func === chosen, choose: ({func}) => chooseFunction(report, profile, func)});
    this.inspector.update(chosen, selection);
  }
}

/**
 * @param {Report} report
 * @param {string} metric
 * @returns {import('../main.js').View}
 */
function metricPanel(report, metric) {
  const picker = segments('Metric', metricNames(report).map((name) => [name, metricLabel(report, name)]), metric,
    (name) => change({metric: name, zoom: null, thread: null, function: null}));
  const profile = profileOf(report, metric);
  if (profile) return new ProfilePanel(report, profile, picker);
  return {element: h('section.card', null, h('header', null, picker), missingMetric(report, metric)), update() {}};
}

/**
 * @param {Report} report
 * @returns {import('../main.js').View}
 */
export function profileView(report) {
  const element = h('div');
  const fallback = [report.first_metric, ...metricNames(report)].find((metric) => profileOf(report, metric)) ?? 'cpu';
  /** @type {{metric: string, panel: import('../main.js').View} | undefined} */
  let shown;
  return {
    element,
    update(state) {
      const metric = metricNames(report).find((name) => name === state.get('metric')) ?? fallback;
      if (metric !== shown?.metric) {
        const {panel} = shown = {metric, panel: metricPanel(report, metric)};
        keepingFocus(element, () => fill(element, panel.element));
      }
      shown.panel.update(state);
    },
  };
}
