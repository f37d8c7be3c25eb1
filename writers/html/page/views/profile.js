// One metric at a time: a timeline, a flame graph, the hot functions and the chosen function's source.
import {linesBySelf, profileOf} from '../core/data.js';
import {fill, h, keepingFocus} from '../core/dom.js';
import {showInstant, showPercent, showWeight} from '../core/format.js';
import {Branch, bucketWeights, callersOf, functionRows, reshape, stacksIn, weightOf} from '../core/stacks.js';
import {change, indexSetting} from '../core/state.js';
import {FLAME_HELP, flameGraph} from '../widgets/flame.js';
import {functionAt, functionName, omissions, profilePainter} from '../widgets/frames.js';
import {listing, revealCurrentLine} from '../widgets/listing.js';
import {caption, card, footnote, legend, missing, placeLink, searchField, segments, shareBar, toggle} from '../widgets/parts.js';
import {sortableTable} from '../widgets/table.js';
import {timeline} from '../widgets/timeline.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Profile} Profile */
/** @typedef {import('../core/data.js').FunctionRow} FunctionRow */

/** @type {Record<string, {label: string, none: string, how: string, command?: string}>} */
export const METRICS = {
  cpu: {
    label: 'CPU', none: 'No CPU samples', command: 'tracelift record -p PID -o app.trace',
    how: 'Record the program while it is working. Threads that only wait appear under wall time.',
  },
  wall: {label: 'Wall time', none: 'No thread samples', how: 'Record without --no-cpu.', command: 'tracelift record -p PID -o app.trace'},
  alloc: {
    label: 'Allocations', none: 'No allocations were recorded', how: 'Allocation stacks are recorded on request.',
    command: 'tracelift record --alloc -p PID -o app.trace',
  },
  exceptions: {
    label: 'Exceptions', none: 'No exceptions', command: 'tracelift record -p PID -o app.trace',
    how: 'Either none was thrown, or the recording left them out. This records them:',
  },
  contention: {
    label: 'Lock waits', none: 'No lock waits', command: 'tracelift record -p PID -o app.trace',
    how: 'Either no thread waited for a lock, or the recording left the waits out. This records them:',
  },
};

/** @param {string} metric */
export function missingMetric(metric) {
  return missing(METRICS[metric].none, METRICS[metric].how, METRICS[metric].command);
}

/**
 * What the time range, the thread and the shape settings select.
 * @param {Report} report
 * @param {Profile} profile
 * @param {URLSearchParams} state
 */
function selectStacks(report, profile, state) {
  const count = profile.buckets.length;
  const bucketOf = (/** @type {string} */ key) => Math.round((parseFloat(state.get(key) ?? '') * 1e9 - profile.start) / profile.step);
  const first = Math.max(0, Math.min(count - 1, bucketOf('from') || 0));
  const end = bucketOf('to') > first ? Math.min(count, bucketOf('to')) : count;
  const scope = {first, end, thread: indexSetting(state, 'thread', profile.threads.length)};
  const isOwn = state.has('own') ? (/** @type {number} */ func) => report.functions[func].own : null;
  const stacks = reshape(stacksIn(profile, scope, state.has('threads')), isOwn, false);
  const narrowed = end - first < count || scope.thread !== null;
  const exact = !narrowed && !isOwn;
  return {
    scope, stacks, narrowed, exact,
    whole: weightOf(stacks),
    tree: Branch.root(reshape(stacks, null, state.has('inverted'))),
    rows: exact ? profile.functions : functionRows(stacks).sort((a, b) => b.self - a.self || b.total - a.total),
    weights: bucketWeights(profile, scope.thread, () => true),
  };
}

/**
 * @param {Report} report
 * @param {number} index
 */
function functionButton(report, index) {
  const func = functionAt(report, [], index);
  return h('button', {'title': `${func.name}  ${func.signature}`, 'data-key': `f${index}`}, functionName(func));
}

/**
 * @param {Report} report
 * @param {Profile} profile
 * @param {{self: boolean, total: boolean}} atLeast Pruning may have hidden some of the weight.
 * @returns {import('../widgets/table.js').Column<FunctionRow>[]}
 */
function functionColumns(report, profile, atLeast) {
  const funcOf = (/** @type {FunctionRow} */ row) => functionAt(report, [], row.func);
  const weight = (/** @type {'self' | 'total'} */ key, /** @type {FunctionRow} */ row) =>
    (atLeast[key] ? '≥ ' : '') + showWeight(profile.unit, row[key]);
  return [
    {key: 'name', title: 'Function', kind: 'name', order: (row) => funcOf(row).short_name, cell: (row) => functionButton(report, row.func)},
    {key: 'self', title: 'Self', order: (row) => row.self, cell: (row) => weight('self', row)},
    {key: 'self_share', title: 'Self share', order: (row) => row.self_share, cell: (row) => shareBar(row.self_share, profile.metric)},
    {key: 'total', title: 'Total', order: (row) => row.total, cell: (row) => weight('total', row)},
    {key: 'total_share', title: 'Total share', order: (row) => row.total_share, cell: (row) => showPercent(row.total_share)},
  ];
}

/**
 * @param {Report} report
 * @param {Profile} profile
 * @param {number} index The function's.
 * @param {ReturnType<typeof selectStacks>} selection
 */
function sourcePane(report, profile, index, {stacks, narrowed}) {
  const func = functionAt(report, [], index);
  const lines = profile.lines.filter((row) => row.func === index).sort((a, b) => b.total - a.total);
  const place = lines[0] ?? func;
  const header = h('header', null, h('h2', {title: func.name}, func.short_name), placeLink(place) ?? caption(func.module));
  if (!place.file) {
    /** @type {ReturnType<typeof sortableTable<{func: number, weight: number}>>} */
    const callers = sortableTable('callers', 20);
    callers.update([
      {key: 'name', title: 'Called from', kind: 'name', cell: (row) => functionButton(report, row.func)},
      {key: 'weight', title: profile.title, cell: (row) => (profile.left_out.pruned ? '≥ ' : '') + showWeight(profile.unit, row.weight)},
    ], callersOf(stacks, index), {choose: (row) => change({function: row.func})});
    const advice = func.own ? 'Point --symbols at the folder with its PDB.' : 'In your code, the line that leads here carries its share.';
    return [header, callers.element, h('span.spacer'), footnote(`This function has no source lines. ${advice}`)];
  }
  return [header, listing(report, place.file, [profile], [], place.line),
    narrowed && footnote('The heat covers the whole recording, not the selection.')];
}

/** @param {Profile} profile */
function typesCard(profile) {
  /** @type {ReturnType<typeof sortableTable<Profile['types'][number]>>} */
  const table = sortableTable('types', 8);
  table.update([
    {key: 'name', title: 'Type', kind: 'name', cell: (row) => h('span', {title: row.name}, row.short_name)},
    {key: 'total', title: profile.title, cell: (row) => showWeight(profile.unit, row.total)},
    {key: 'share', title: 'Share', cell: (row) => shareBar(row.total / profile.total, profile.metric)},
  ], profile.types);
  return card('types', 'By type', caption('In the whole recording'), table.element);
}

/**
 * @param {Profile} profile
 * @param {number | null} chosen
 */
function threadPicker(profile, chosen) {
  return profile.threads.length > 1 && h('select', {
    'aria-label': 'Thread', 'data-key': 'thread', 'change': (event) => change({thread: event.target.value}),
  }, h('option', {value: ''}, 'All threads'),
  profile.threads.map((name, index) => h('option', {value: index, selected: index === chosen || null}, name)));
}

/**
 * @param {Report} report
 * @param {Profile} profile
 * @param {HTMLElement} picker Chooses the metric.
 */
function profilePanel(report, profile, picker) {
  const hottestLine = linesBySelf(profile).at(0);
  const hasTime = profile.buckets.length > 1;
  const instant = (/** @type {number} */ bucket) => profile.start + bucket * profile.step;
  const chart = timeline((first, end) =>
    change({from: first > 0 && instant(first) / 1e9, to: end < profile.buckets.length && instant(end) / 1e9}, true));
  const flame = flameGraph('Flame graph');
  const search = searchField('Search functions');
  /** @type {ReturnType<typeof sortableTable<FunctionRow>>} */
  const table = sortableTable('sort', 50);
  const [scopeBar, shapeBar, matched, basis] = [h('div.tools.grow'), h('div.tools.grow'), h('output.caption'), h('span.caption')];
  const source = h('section.card', {'id': 'inspector', 'aria-label': 'Source'});
  const element = h(`div.stack.${profile.metric}`, null,
    h('section.card', {'id': 'timeline', 'aria-label': 'Timeline'}, h('header', null, picker, scopeBar), hasTime && chart.element),
    card('flame', 'Flame graph', [shapeBar, matched, search.element], flame.element,
      h('footer', null, legend([['own', 'Your code'], ['framework', 'Framework']]), caption(profile.has_ticks && 'Percentages are of time. ', FLAME_HELP)),
      omissions(profile).map((text) => h('p.notice', null, text))),
    h('div.pair.tall', null, card('functions', 'Hot functions', basis, table.element), source),
    profile.types.length > 0 && typesCard(profile));
  // Brings the source into view after a click, once it is clear that no second click is coming.
  let reveal = 0;
  flame.element.addEventListener('click', (event) => {
    clearTimeout(reveal);
    if (event.detail !== 1 || !(/** @type {Element} */ (event.target).closest('.frame'))) return;
    reveal = setTimeout(() => scrollBy({top: Math.max(0, source.getBoundingClientRect().top + 260 - innerHeight), behavior: 'smooth'}), 500);
  });
  let selectionKey = '';
  /** @type {ReturnType<typeof selectStacks>} */
  let selection;

  /** @param {URLSearchParams} state */
  function showControls(state) {
    const {scope, whole, narrowed} = selection;
    const range = `${showInstant(instant(scope.first))} to ${showInstant(instant(scope.end))}`;
    const amount = h('b', {id: 'selected'}, showWeight(profile.unit, whole));
    keepingFocus(element, () => {
      fill(scopeBar, narrowed ? caption(amount, ` of ${showWeight(profile.unit, profile.total)}, from ${range}`) : caption(amount, ' in all.', hasTime && ' Drag below to select a range.'),
        narrowed && h('button.link', {click: () => change({from: null, to: null, thread: null})}, 'Clear'),
        h('span.spacer'), threadPicker(profile, scope.thread));
      fill(shapeBar,
        toggle(state, 'inverted', 'Inverted', 'Innermost functions first, with their callers below'),
        toggle(state, 'threads', 'By thread', 'A separate tower for each thread'),
        toggle(state, 'own', 'Your code only', 'Charge framework frames to the code that called them'));
    });
    fill(basis, selection.exact && profile.has_ticks ? 'Shares count each sampler tick once' :
      `Shares are of ${showWeight(profile.unit, whole)}`);
  }

  /** @param {URLSearchParams} state */
  function update(state) {
    const key = JSON.stringify(['from', 'to', 'thread', 'own', 'threads', 'inverted'].map((name) => state.get(name)));
    if (key !== selectionKey) [selectionKey, selection] = [key, selectStacks(report, profile, state)];
    const {scope, stacks, whole, weights} = selection;
    const picked = indexSetting(state, 'function', report.functions.length);
    const test = search.update(state);
    const hits = test && report.functions.map((func) => test(func.name));
    const rows = hits ? selection.rows.filter((row) => hits[row.func]) : selection.rows;
    const chosen = picked ?? (rows.find((row) => row.func === hottestLine?.func) ?? rows.at(0))?.func;
    const choose = (/** @type {{func: number}} */ {func}) => void (report.functions[func] && change({function: func}));
    const lossy = profile.left_out.pruned > 0;

    showControls(state);
    const hitWeight = hits ? weightOf(stacks.filter((stack) => stack.frames.some((func) => hits[func]))) : 0;
    fill(matched, hits && `${lossy ? 'At least ' : ''}${showPercent(hitWeight / (whole || 1))} matches`);
    const marked = hits ? bucketWeights(profile, scope.thread, (func) => hits[func]) :
      picked !== null ? bucketWeights(profile, scope.thread, (func) => func === picked) : weights;
    chart.update({...scope, start: profile.start, step: profile.step, weights, marked, describe(bucket) {
      /** @type {[string, string][]} */
      const figures = [[profile.title, showWeight(profile.unit, weights[bucket])]];
      if (profile.has_ticks) figures.push(['Threads, on average', (weights[bucket] / profile.step).toFixed(1)]);
      if (marked !== weights) figures.push([hits ? 'Matches' : 'Chosen function', showWeight(profile.unit, marked[bucket])]);
      return figures;
    }});
    const emphasis = (/** @type {number} */ func) => `${hits ? hits[func] ? 'hit' : 'miss' : ''} ${func === picked ? 'chosen' : ''}`;
    flame.update(selection.tree, {...profilePainter(report, profile, whole, emphasis), choose});
    const atLeast = {self: lossy && state.has('own'), total: lossy && !selection.exact};
    table.update(functionColumns(report, profile, atLeast), rows,
      {sortedBy: 'self', isChosen: (row) => row.func === chosen, choose});
    fill(source, chosen === undefined ? missing('No function to show', 'Widen the range, or clear the search.') :
      sourcePane(report, profile, chosen, selection));
    revealCurrentLine(source);
  }
  return {element, update};
}

/**
 * @param {Report} report
 * @returns {import('../main.js').View}
 */
export function profileView(report) {
  const element = h('div');
  const fallback = [report.first_metric, ...Object.keys(METRICS)].find((metric) => profileOf(report, metric)) ?? 'cpu';
  let shown = '';
  /** @type {import('../main.js').View | undefined} */
  let panel;
  return {
    element,
    update(state) {
      const metric = Object.keys(METRICS).find((name) => name === state.get('metric')) ?? fallback;
      if (metric !== shown) {
        const profile = profileOf(report, shown = metric);
        const picker = segments('Metric', Object.entries(METRICS).map(([name, {label}]) => [name, label]), metric,
          (name) => change({metric: name, zoom: null, thread: null, function: null}));
        panel = profile && profilePanel(report, profile, picker);
        keepingFocus(element, () => fill(element, panel?.element ?? h('section.card', null, h('header', null, picker), missingMetric(metric))));
      }
      panel?.update(state);
    },
  };
}
