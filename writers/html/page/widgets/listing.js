// A source file, with a gutter for each profile's heat and with leak badges. No layer hides another.
import {h} from '../core/dom.js';
import {counted, showPercent, showWeight} from '../core/format.js';
import {fragment} from '../core/state.js';
import {bar, leakBadge} from './parts.js';
import {colouredLine, tokenize} from './syntax.js';

// A longer file shows only the surroundings of its marked lines.
const LONGEST_LISTING = 2500;
const CONTEXT_LINES = 12;
const APPROXIMATE = '. Approximate: some of it is here only because this is the first line of a function';

/**
 * @param {import('../core/data.js').Profile} profile
 * @param {import('../core/data.js').LineRow | undefined} row
 */
function heatCell(profile, row) {
  if (!row) return h(`td.heat.${profile.metric}`);
  const weight = showWeight(profile.unit, row.total);
  return h(`td.heat.${profile.metric}.level${row.heat}`,
    {title: `${profile.title}: ${weight} (${showPercent(row.share)}), with what the line calls${row.approximate ? APPROXIMATE : ''}`},
    h('span.share', null, bar(row.share, profile.metric), h('span', null, row.approximate && '≈', profile.unit === 'ns' ? showPercent(row.share) : weight)));
}

/** @param {import('./leak_marks.js').LeakMark} mark */
function badgeLink(mark) {
  return h('a.leak-link', {href: fragment(mark.target), title: mark.title}, leakBadge(mark), h('span', null, mark.label));
}

/**
 * @param {number} length The file's; 0 when its text is missing.
 * @param {number[]} marked
 */
function linesToShow(length, marked) {
  const reach = length > LONGEST_LISTING ? CONTEXT_LINES : 0;
  const shown = new Set(reach ? [] : Array.from({length}, (_, index) => index + 1));
  for (const line of marked) {
    shown.add(line);
    for (let near = Math.max(1, line - reach); near <= Math.min(length, line + reach); near++) shown.add(near);
  }
  return [...shown].sort((a, b) => a - b);
}

/**
 * @typedef {object} ListingOptions
 * @property {import('../core/data.js').Profile[]} profiles Each gets a gutter.
 * @property {import('./leak_marks.js').LeakMark[]} [marks]
 * @property {number | null} current The line to point at.
 */

/**
 * @param {import('../core/data.js').Report} report
 * @param {string} path
 * @param {string} text Without it, a line shows its function's name.
 * @param {ListingOptions} options
 */
function listingRows(report, path, text, {profiles, marks = [], current}) {
  const lines = tokenize(path, text);
  const heats = profiles.map((profile) => new Map(profile.lines.filter((row) => row.file === path).map((row) => [row.line, row])));
  const badged = marks.filter((mark) => mark.file === path);
  const marked = [...heats.flatMap((heat) => [...heat.keys()]), ...badged.map((mark) => mark.line ?? 0), current ?? 0];
  return linesToShow(lines.length, marked.filter(Boolean)).flatMap((line, index, shown) => {
    const found = heats.map((heat) => heat.get(line));
    const func = found.find(Boolean)?.func;
    const code = lines[line - 1] ? colouredLine(lines[line - 1]) : h('span.comment', null, func !== undefined && report.functions[func].name);
    const badges = badged.filter((mark) => mark.line === line).map(badgeLink);
    const skipped = line - (shown[index - 1] ?? 0) - 1;
    return [
      skipped > 0 && lines.length > 0 && h('tr.gap', null, h('td', {colspan: profiles.length + 2}, `${counted(skipped, 'line')} not shown`)),
      h('tr', {'data-line': line, 'aria-current': line === current || null},
        found.map((row, layer) => heatCell(profiles[layer], row)), h('th', {scope: 'row'}, String(line)),
        h('td.code', null, h('code', null, code), badges.length > 0 && h('div.badges', null, badges))),
    ];
  });
}

/**
 * @param {import('../core/data.js').Report} report
 * @param {string} path
 * @param {ListingOptions} options
 */
export function listing(report, path, options) {
  const source = report.sources.find((candidate) => candidate.path === path);
  const note = source ? source.note : 'This file is not in the page.';
  const headings = options.profiles.map((profile) => h(`th.${profile.metric}`, {scope: 'col'}, profile.title));
  return h('div.listing', {'tabindex': 0, 'role': 'region', 'aria-label': path},
    note && h('p.notice', null, note),
    h('table', null,
      headings.length > 0 && h('thead', null, h('tr', null, headings, h('td', {colspan: 2}))),
      h('tbody', null, listingRows(report, path, source?.text ?? '', options))));
}

/**
 * Scrolls a listing, and not the page, to its current line.
 * @param {Element} parent
 */
export function revealCurrentLine(parent) {
  const scroller = parent.querySelector('.listing');
  const row = scroller?.querySelector('[aria-current]');
  if (scroller && row instanceof HTMLElement) scroller.scrollTop = row.offsetTop - scroller.clientHeight / 2.5;
}
