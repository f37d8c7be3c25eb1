// Starts the page. The build joins all modules into one script with this one last, so top-level names are
// unique across modules, and no other module does work while it loads.
import {readReport} from './core/data.js';
import {assign, fill, h, svg} from './core/dom.js';
import {change, currentState, fragment} from './core/state.js';
import {comparisonView} from './views/comparison.js';
import {memoryView} from './views/memory.js';
import {profileView} from './views/profile.js';
import {sourceView} from './views/source.js';
import {summaryView} from './views/summary.js';
import {hideTooltip} from './widgets/tooltip.js';

/** @typedef {{element: HTMLElement, update: (state: URLSearchParams) => void}} View */
/** @typedef {{name: string, label: string, create: (report: import('./core/data.js').Report) => View}} Tab */

/** @type {Tab[]} */
const REPORT_TABS = [
  {name: 'summary', label: 'Summary', create: summaryView},
  {name: 'profile', label: 'Profile', create: profileView},
  {name: 'source', label: 'Source', create: sourceView},
  {name: 'memory', label: 'Memory', create: memoryView},
];
/** @type {Tab[]} */
const COMPARISON_TABS = [{name: 'comparison', label: 'Comparison', create: comparisonView}];

function themeSwitch() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const style = document.documentElement.dataset;
  const apply = () => {
    style.theme = (currentState().get('theme') ?? style.chosen ?? (system.matches ? 'dark' : 'light')) === 'dark' ? 'dark' : 'light';
    if (currentState().has('theme')) style.chosen = style.theme;
  };
  system.addEventListener('change', apply);
  addEventListener('hashchange', apply);
  apply();
  const label = 'Switch between light and dark';
  return h('button.theme', {'aria-label': label, 'title': label, 'click': () => change({theme: style.theme === 'dark' ? 'light' : 'dark'}, true)},
    svg('svg', {viewBox: '0 0 16 16', width: 16, height: 16},
      svg('circle', {cx: 8, cy: 8, r: 6.5}), svg('path', {d: 'M8 1.5a6.5 6.5 0 0 1 0 13z'})));
}

function brand() {
  return h('span.brand', null, svg('svg', {'viewBox': '0 0 18 18', 'width': 18, 'height': 18, 'aria-hidden': true},
    [[0, 18], [0, 13], [3, 6]].map(([x, width], row) => svg('rect', {x, width, y: 13 - row * 6, height: 4.5, rx: 1.2}))), 'tracelift');
}

/** @param {KeyboardEvent} event */
function reachSearch(event) {
  const search = document.querySelector('main input[type=search]');
  if (event.key !== '/' || !(search instanceof HTMLInputElement) || event.target === search) return;
  event.preventDefault();
  search.select();
}

function start() {
  const report = readReport();
  const tabs = report.comparison ? COMPARISON_TABS : REPORT_TABS;
  const links = tabs.map((tab) => h('a', {href: fragment({view: tab.name})}, tab.label));
  const main = h('main');
  /** @type {Map<Tab, View>} */
  const views = new Map();

  function show() {
    const state = currentState();
    const tab = tabs.find((candidate) => candidate.name === state.get('view')) ?? tabs[0];
    const view = views.get(tab) ?? tab.create(report);
    views.set(tab, view);
    if (view.element.parentNode !== main) {
      fill(main, view.element);
      hideTooltip();
      scrollTo(0, 0);
    }
    // A tab leads back to where its view was left.
    const link = links[tabs.indexOf(tab)];
    link.setAttribute('href', fragment({view: tab.name, theme: null}, currentState()));
    for (const other of links) assign(other, {'aria-current': other === link ? 'page' : null});
    view.update(state);
  }

  document.title = `${report.title} · tracelift`;
  document.body.prepend(
    h('header.top', null, h('div', null, brand(), h('nav', {'aria-label': 'Views'}, links), h('span.subject', null, report.title), themeSwitch())),
    main);
  addEventListener('hashchange', show);
  addEventListener('keydown', reachSearch);
  show();
}

start();
