// Starts the page. The build joins all modules into one script with this one last, so top-level names are
// unique across modules, and no other module does work while it loads.
import {parseReport} from './core/data.js';
import {assign, fill, h, keepingFocus, svg} from './core/dom.js';
import {host, listenToHost, revealInEditor} from './core/host.js';
import {amend, currentState, fragment, indexSetting, navigate, onStateChange} from './core/state.js';
import {comparisonView} from './views/comparison.js';
import {memoryView} from './views/memory.js';
import {profileView} from './views/profile.js';
import {requestsView} from './views/requests.js';
import {sourceView} from './views/source.js';
import {summaryView} from './views/summary.js';
import {followEditorTheme, themeSwitch} from './widgets/theme.js';
import {hideTooltip} from './widgets/tooltip.js';

/** @typedef {import('./core/data.js').Report} Report */
/** @typedef {{element: HTMLElement, update: (state: URLSearchParams) => void}} View */
/** @typedef {{name: string, label: string, create: (report: Report) => View}} Tab */

/** @type {Tab[]} */
const REPORT_TABS = [
  {name: 'summary', label: 'Summary', create: summaryView},
  {name: 'profile', label: 'Profile', create: profileView},
  {name: 'requests', label: 'Requests', create: requestsView},
  {name: 'source', label: 'Source', create: sourceView},
  {name: 'memory', label: 'Memory', create: memoryView},
];
/** @type {Tab[]} */
const COMPARISON_TABS = [{name: 'comparison', label: 'Comparison', create: comparisonView}];

function brand() {
  const bars = [[0, 18], [0, 13], [3, 6]].map(([x, width], row) => svg('rect', {x, width, y: 13 - row * 6, height: 4.5, rx: 1.2}));
  return h('span.brand', null, svg('svg', {'viewBox': '0 0 18 18', 'width': 18, 'height': 18, 'aria-hidden': true}, bars), 'tracelift');
}

/** @param {KeyboardEvent} event */
function focusSearchOnSlash(event) {
  const search = document.querySelector('main input[type=search]');
  if (event.key !== '/' || !(search instanceof HTMLInputElement) || event.target === search) return;
  event.preventDefault();
  search.select();
}

/**
 * An editor cancels clicks on links to fragments, so the page follows them itself. Links to lines go to the editor.
 * @param {MouseEvent} event
 */
function followLinkInEditor(event) {
  const link = /** @type {Element} */ (event.target).closest('a[href^="#"]');
  if (!link) return;
  event.preventDefault();
  event.stopPropagation();
  const target = link.getAttribute('href') ?? '';
  const state = new URLSearchParams(target.slice(1));
  if (link.matches('.place')) revealInEditor({file: state.get('file'), line: indexSetting(state, 'line', Infinity)});
  else navigate(target);
}

/**
 * Settings name functions by index, and new data numbers them anew.
 * @param {Report} before
 * @param {Report} after
 */
function renumberSettings(before, after) {
  const identity = (/** @type {import('./core/data.js').Func} */ func) => JSON.stringify([func.name, func.module, func.signature]);
  const indices = new Map(after.functions.map((func, index) => [identity(func), index]));
  const renumber = (/** @type {string} */ index) => {
    const func = before.functions[Number(index)];
    return func ? indices.get(identity(func)) ?? 'gone' : index;
  };
  for (const key of ['function', 'zoom']) amend({[key]: currentState().get(key)?.split('_').map(renumber).join('_') ?? null});
}

/**
 * Waits while the mouse button is down, so that a click or a drag does not lose its element.
 * @param {() => void} act
 */
function afterClick(act) {
  if (document.body.matches(':active')) addEventListener('pointerup', () => setTimeout(act), {once: true});
  else act();
}

/** The tabs, and the view that the settings choose. */
class Page {
  /** @type {Map<Tab, View>} */
  #views = new Map();
  /** @type {Tab | undefined} */
  #shown;
  #main = h('main');
  #subject = h('span.subject');

  /** @param {Report} report */
  constructor(report) {
    this.report = report;
    this.tabs = report.comparison ? COMPARISON_TABS : REPORT_TABS.filter(({name}) => name !== 'requests' || report.requests);
    this.links = this.tabs.map((tab) => h('a', {href: fragment({view: tab.name})}, tab.label));
    const tabs = h('nav', {'aria-label': 'Views'}, this.links);
    document.body.prepend(h('header.top', null, h('div', null, brand(), tabs, this.#subject, !host() && themeSwitch())), this.#main);
  }

  show() {
    const state = currentState();
    const tab = this.tabs.find((candidate) => candidate.name === state.get('view')) ?? this.tabs[0];
    const view = this.#views.get(tab) ?? tab.create(this.report);
    this.#views.set(tab, view);
    if (view.element.parentNode !== this.#main) {
      fill(this.#main, view.element);
      hideTooltip();
    }
    if (tab !== this.#shown) scrollTo(0, 0);
    this.#shown = tab;
    this.#markTab(tab);
    document.title = `${this.report.title} · tracelift`;
    fill(this.#subject, this.report.title);
    view.update(state);
  }

  /**
   * Shows new data, and leaves the reader where they were.
   * @param {Report} report
   */
  replaceReport(report) {
    const top = scrollY;
    renumberSettings(this.report, report);
    this.report = report;
    this.#views.clear();
    // Charts are drawn once their width is known. Until then, the page must not get shorter.
    this.#main.style.minHeight = `${this.#main.offsetHeight}px`;
    keepingFocus(this.#main, () => this.show());
    scrollTo(0, top);
    setTimeout(() => this.#main.style.removeProperty('min-height'), 500);
  }

  /**
   * The tab's link will lead back to where its view was left.
   * @param {Tab} tab
   */
  #markTab(tab) {
    const link = this.links[this.tabs.indexOf(tab)];
    link.setAttribute('href', fragment({view: tab.name, theme: null}, currentState()));
    for (const other of this.links) assign(other, {'aria-current': other === link ? 'page' : null});
  }
}

function start() {
  const page = new Page(parseReport(document.getElementById('data')?.textContent ?? ''));
  if (host()) {
    followEditorTheme();
    addEventListener('click', followLinkInEditor, {capture: true});
  }
  onStateChange(() => page.show());
  addEventListener('keydown', focusSearchOnSlash);
  page.show();
  listenToHost((message) => {
    if (message.type === 'data') afterClick(() => page.replaceReport(parseReport(message.json)));
    if (message.type === 'show') navigate(fragment(message.settings));
  });
}

start();
