// What was recorded, whether it can be trusted, and what stands out. Each finding links to its evidence.
import {linesBySelf, profileOf} from '../core/data.js';
import {h} from '../core/dom.js';
import {counted, showBytes, showCount, showDuration, showPercent, showWeight} from '../core/format.js';
import {fragment} from '../core/state.js';
import {omissions} from '../widgets/frames.js';
import {caption, card, placeLink, tile, warningList} from '../widgets/parts.js';
import {sortableTable} from '../widgets/table.js';
import {SNAPSHOT_COMMAND} from './memory.js';
import {METRICS} from './profile.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Profile} Profile */
/** @typedef {import('../core/dom.js').Child} Child */

// After a profile's heaviest function, up to two more are findings if they have this share.
const NOTABLE_SHARE = 0.08;

/**
 * @param {string} layer
 * @param {string} topic
 * @param {Child[]} sentence
 * @param {string} evidence
 * @param {import('../core/state.js').Settings} target
 */
function finding(layer, topic, sentence, evidence, target) {
  return h(`li.${layer}`, null, h('span.topic', null, topic), h('p', null, sentence), h('a.evidence', {href: fragment(target)}, evidence));
}

/**
 * @param {Report} report
 * @param {Profile} profile
 * @param {import('../core/data.js').FunctionRow} row
 */
function profileFinding(report, profile, {func: index, self, self_share: share}) {
  const {metric, unit, total, types} = profile;
  const func = report.functions[index];
  const [name, amount] = [h('b', {title: func.name}, func.short_name), showWeight(unit, self)];
  const whole = showWeight(unit, total);
  const commonest = types.length > 0 && ` The ${metric === 'alloc' ? 'most allocated' : 'commonest'} type overall is ${types[0].name}.`;
  // With several busy threads, a share of the sampler's ticks is not a part of the time.
  const isPartOfTime = Math.abs(share - self / total) < 0.02;
  const claim = {
    cpu: isPartOfTime ? [name, ' takes ', h('b', null, showPercent(share)), ` of the CPU (${amount})`] :
      [name, ' takes ', h('b', null, amount), ` of ${whole} of CPU time, and is running in ${showPercent(share)} of the busy ticks`],
    alloc: [name, ' allocates ', h('b', null, amount), ` of ${whole}`],
    exceptions: [name, ' throws ', h('b', null, amount), ` of ${counted(total, 'exception')}`],
    contention: ['Threads waited for locks for ', h('b', null, whole), `, ${amount} of it in `, name],
  }[metric] ?? [];
  const line = linesBySelf(profile).find((row) => row.func === index && !row.approximate);
  const place = line ? [line.self > self / 2 ? ', mostly at ' : '; its heaviest line is ', placeLink(line)] : [];
  return finding(metric, METRICS[metric].label, [...claim, ...place, '.', commonest], 'Profile', {view: 'profile', metric, function: index});
}

/**
 * @param {Report} report
 * @param {Profile | undefined} profile
 * @param {number} most
 */
function profileFindings(report, profile, most) {
  return profile?.functions.slice(0, most).filter((row, rank) => !rank || row.self >= NOTABLE_SHARE * profile.total)
    .map((row) => profileFinding(report, profile, row)) ?? [];
}

/** @param {Report} report */
function heapFindings({heap}) {
  return heap?.findings.map(({text, suspect: index}) => {
    const suspect = index === null ? undefined : heap.suspects[index];
    const built = suspect && heap.suspects.find((other) => other.root === suspect.root && other.file);
    const place = built ? [' ', h('b', {title: built.type}, built.short_type), ' comes from ', placeLink(built), '.'] : [];
    return finding(suspect ? 'leaks' : 'heap', suspect ? `Leak: ${suspect.confidence}` : 'Heap', [text, ...place], 'Memory', {view: 'memory', suspect: index});
  }) ?? [];
}

/** @param {Report} report */
function findings(report) {
  const {cpu, wall, gc, heap} = report;
  const isLeaking = heap?.suspects.some((suspect) => suspect.confidence !== 'low');
  return [
    ...isLeaking ? heapFindings(report) : [],
    ...profileFindings(report, cpu, 3),
    !cpu && wall && finding('cpu', 'CPU', ['Every thread was waiting, so there is no CPU time.'], 'Profile', {view: 'profile', metric: 'wall'}),
    ...profileFindings(report, report.alloc, 1),
    gc && gc.count > 0 && finding('heap', 'GC', [`${counted(gc.count, 'collection')} paused the program for `,
      h('b', null, showPercent(gc.pause_share)), ` of the time; the longest pause was ${showDuration(gc.longest_pause)}.`], 'Memory', {view: 'memory'}),
    ...profileFindings(report, report.exceptions, 1),
    ...profileFindings(report, report.contention, 1),
    ...isLeaking ? [] : heapFindings(report),
  ].filter(Boolean);
}

/** @param {Report} report */
function headlineTiles({captures, cpu, alloc, gc, heap}) {
  const sampled = captures.filter((capture) => capture.samples);
  const sum = (/** @type {'duration' | 'samples'} */ key) => sampled.reduce((total, capture) => total + capture[key], 0);
  const last = heap?.snapshots.findLast((snapshot) => snapshot.complete);
  return [
    sampled.length > 0 && tile('Recorded', showDuration(sum('duration')), counted(sum('samples'), 'sample')),
    cpu && tile('CPU time', showDuration(cpu.total), `besides ${showDuration(cpu.idle)} of waiting`),
    alloc && tile('Allocated', showBytes(alloc.total), 'estimated from samples'),
    gc && tile('GC pauses', showDuration(gc.total_pause), counted(gc.count, 'collection')),
    last && tile('Live heap', showBytes(last.bytes), counted(last.objects, 'object')),
  ].filter(Boolean);
}

/** @param {Report} report */
function heading({title, captures, options}) {
  const main = captures.reduce((best, capture) => capture.samples > best.samples ? capture : best, captures[0]);
  const facts = main ? [
    main.runtime && `.NET ${main.runtime}`, `${main.system} ${main.architecture}`.trim(), main.process_id > 0 && `process ${main.process_id}`,
    main.unix_ms > 0 && `${new Date(main.unix_ms).toISOString().slice(0, 19).replace('T', ' ')} UTC`,
  ] : [];
  return h('div.heading', null, h('h1', null, title), caption(facts.filter(Boolean).join('  ·  ')),
    main?.command_line && h('code', {title: 'The command line'}, main.command_line),
    options && h('p', null, 'The profiles were made with ', h('code', null, options), '.'));
}

/** @param {Report} report */
function trustCard({warnings, captures, heap}) {
  const isWhole = captures.every((capture) => capture.complete && !capture.lost_events) &&
    (heap?.snapshots ?? []).every((snapshot) => snapshot.complete);
  const isClean = isWhole && !warnings.length;
  const claim = isWhole ? 'The recording is complete' : 'Part of the recording is missing';
  const detail = isClean ? 'Nothing is cut off, and no event was lost.' : `Read the figures with ${warnings.length === 1 ? 'this' : 'these'} in mind.`;
  return h(`section.card.trust.${isClean ? 'good' : 'caution'}`, {id: 'trust'},
    h('p', null, h('i', {'aria-hidden': true}, isClean ? '✓' : '!'), h('b', null, `${claim}.`), detail), warningList(warnings));
}

/** @param {Report} report */
function gapsCard(report) {
  /** @type {[string, Child[]][]} */
  const gaps = [];
  const recordWith = (/** @type {string} */ topic, /** @type {string | undefined} */ command) => gaps.push([topic, [h('code', null, command)]]);
  if (!report.wall) recordWith('CPU samples', METRICS.cpu.command);
  if (!report.alloc) recordWith('Allocations', METRICS.alloc.command);
  if (!report.heap) recordWith('Heap snapshots', SNAPSHOT_COMMAND);
  if (!report.sources.some((source) => source.text !== null)) recordWith('Source', 'tracelift report FILE --symbols DIR --source DIR');
  for (const [metric, {label}] of Object.entries(METRICS)) {
    const profile = profileOf(report, metric);
    if (profile && omissions(profile).length) gaps.push([label, [omissions(profile).join(' ')]]);
  }
  return gaps.length > 0 && card('gaps', 'Not in this report', null,
    h('dl', null, gaps.flatMap(([topic, text]) => [h('dt', null, topic), h('dd', null, text)])));
}

/** @param {Report} report */
function capturesCard({captures}) {
  /** @type {ReturnType<typeof sortableTable<import('../core/data.js').Capture>>} */
  const table = sortableTable('captures', 8);
  table.update([
    {key: 'name', title: 'File', kind: 'name', cell: (capture) => [capture.name, capture.heap_walk && h('small', null, 'heap snapshot')]},
    {key: 'duration', title: 'Duration', cell: (capture) => showDuration(capture.duration)},
    {key: 'events', title: 'Events', cell: (capture) => showCount(capture.events)},
    {key: 'lost', title: 'Lost', cell: (capture) => showCount(capture.lost_events)},
    {key: 'complete', title: 'Ending', kind: 'text', cell: (capture) => capture.complete ? 'whole' : h('b', null, 'cut off or damaged')},
  ], captures);
  return captures.length > 0 && card('captures', 'Captures', null, table.element);
}

/**
 * @param {Report} report
 * @returns {import('../main.js').View}
 */
export function summaryView(report) {
  const [tiles, found] = [headlineTiles(report), findings(report)];
  return {
    element: h('div.stack.narrow', null, heading(report), trustCard(report),
      tiles.length > 0 && h('section.card', null, h('div.tiles', null, tiles)),
      found.length > 0 && card('findings', 'Findings', null, h('ul', null, found)),
      gapsCard(report), capturesCard(report), h('p.caption', null, `Made by tracelift ${report.version}. This page works offline and loads nothing.`)),
    update() {},
  };
}
