// What was recorded, whether it can be trusted, and what stands out. Each finding links to its evidence.
import {isOwn, linesBySelf, profileOf, wholeSnapshots} from '../core/data.js';
import {h} from '../core/dom.js';
import {counted, showBytes, showCount, showDuration, showPercent, showWeight} from '../core/format.js';
import {METRICS, SNAPSHOT_COMMAND, commandToOffer, isFilteredOut, metricLabel, profilesOf} from '../core/metrics.js';
import {fragment} from '../core/state.js';
import {omissions} from '../widgets/frames.js';
import {caption, card, placeLink, tile, warningList} from '../widgets/parts.js';
import {SortableTable} from '../widgets/table.js';
import {categoriesCard} from './profile_functions.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Profile} Profile */
/** @typedef {import('../core/dom.js').Child} Child */

// After a profile's heaviest function, up to two more are findings if they have this share.
const NOTABLE_SHARE = 0.08;
const MOST_LEAK_FINDINGS = 3;
const FEWEST_SAMPLES_TO_RANK = 50;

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
 * @param {{func: number, self: number, self_share?: number}} row A function's row, or a line's. A line has no self share.
 * @param {Child[]} place
 */
function profileFinding(report, profile, {func: index, self, self_share: share}, place) {
  const {metric, unit, total, types, samples} = profile;
  const func = report.functions[index];
  const [name, amount] = [h('b', {title: func.name}, func.short_name), showWeight(unit, self)];
  const ofWhole = self < total && ` of ${showWeight(unit, total)}`;
  // With several busy threads, a share of the sampler's ticks is not a part of the time.
  const isPartOfTime = share !== undefined && Math.abs(share - self / total) < 0.02;
  const claim = {
    cpu: isPartOfTime ? [' takes ', h('b', null, showPercent(share)), ` of the CPU (${amount})`] :
      [' takes ', h('b', null, amount), ofWhole, ' of CPU time'],
    alloc: [' allocates about ', h('b', null, amount), ofWhole],
    exceptions: [' throws ', h('b', null, counted(self, 'exception')), ofWhole],
    contention: [' waits for locks for ', h('b', null, amount), ofWhole],
  }[metric] ?? [' has ', h('b', null, amount), ofWhole];
  const remark = metric === 'alloc' && samples < FEWEST_SAMPLES_TO_RANK ? ` This rests on only ${counted(samples, 'sample')}.` :
    types.length > 0 && ` Overall, ${showPercent(types[0].total / total)} is ${types[0].short_name}.`;
  return finding(metric, metricLabel(report, metric), [name, ...claim, ...place, '.', remark], 'Profile', {view: 'profile', metric, function: index});
}

/**
 * The heaviest functions. Where those are a library's, the line of the user's that calls into it comes first.
 * @param {Report} report
 * @param {Profile | undefined} profile
 * @param {number} most
 */
function profileFindings(report, profile, most) {
  if (!profile) return [];
  const isNotable = (/** @type {{self: number}} */ row) => row.self >= NOTABLE_SHARE * profile.total;
  const lines = linesBySelf(profile).filter((line) => !line.approximate);
  const functions = profile.functions.slice(0, most).filter((row, rank) => !rank || isNotable(row));
  const found = functions.map((row) => {
    const line = lines.find((candidate) => candidate.func === row.func);
    const place = line ? [line.self > row.self / 2 ? ', mostly at ' : '; its heaviest line is ', placeLink(line, profile.metric)] : [];
    return profileFinding(report, profile, row, place);
  });
  const caller = lines.at(0);
  if (caller && isNotable(caller) && !isOwn(report.functions[functions[0].func]) && functions.every((row) => row.func !== caller.func)) {
    found.unshift(profileFinding(report, profile, caller, [' at ', placeLink(caller, profile.metric), ', library calls included']));
  }
  return found.slice(0, most);
}

/** @param {Report} report */
function cpuFindings(report) {
  const {cpu, wall} = report;
  if (!wall || isFilteredOut(report, 'cpu') || (cpu && cpu.samples >= FEWEST_SAMPLES_TO_RANK)) return profileFindings(report, cpu, 3);
  const sentence = cpu ? `With ${counted(cpu.samples, 'busy sample')}, there are too few to rank functions by.` : 'No sample was busy.';
  const waiting = wall.total - (cpu?.total ?? 0);
  return [finding('cpu', 'CPU', [sentence, waiting > 0 && ` Threads spent ${showDuration(waiting)} waiting or in native code.`],
    'Wall time', {view: 'profile', metric: 'wall'})];
}

/** @param {import('../core/data.js').Heap} heap */
function noLeakFinding(heap) {
  if (wholeSnapshots(heap) > 1) return finding('heap', 'Heap', [heap.verdict], 'Memory', {view: 'memory'});
  const largest = heap.accumulations.slice(0, 1).flatMap(({type, root, retained_bytes: bytes}) => [
    ' The largest holder is ', h('b', {title: heap.types[type].name}, heap.types[type].short_name),
    ` under ${root}, with `, h('b', null, showBytes(bytes)), '.']);
  return finding('heap', 'Heap', ['Finding a leak needs two whole snapshots.', ...largest], 'Memory', {view: 'memory'});
}

/**
 * @param {import('../core/data.js').Heap} heap
 * @param {import('../core/data.js').Leak} leak
 */
function leakFinding({types}, leak) {
  const place = leak.file ? [' (', placeLink(leak), ')'] : [];
  const contents = leak.types.slice(0, MOST_LEAK_FINDINGS).map((index) => types[index].short_name).join(', ');
  const sentence = [h('b', null, leak.title), ...place, ' grows by ', h('b', null, showBytes(leak.bytes_per_snapshot)),
    ` per snapshot${contents && `: ${contents}`}.`];
  return finding('leaks', `Leak: ${leak.confidence}`, sentence, 'Memory', {view: 'memory', leak: leak.title});
}

/** @param {Report} report */
function heapFindings({heap}) {
  if (!heap) return [];
  const found = [
    ...heap.leaks.slice(0, MOST_LEAK_FINDINGS).map((leak) => leakFinding(heap, leak)),
    heap.is_unmanaged_leak && finding('leaks', 'Unmanaged', [heap.unmanaged], 'Memory', {view: 'memory'}),
  ].filter(Boolean);
  return [...found.length ? found : [noLeakFinding(heap)], heap.free_space && finding('heap', 'Free space', [heap.free_space], 'Memory', {view: 'memory'})];
}

/** @param {Report} report */
function findings(report) {
  const {gc, heap} = report;
  const isLeaking = heap?.is_unmanaged_leak || heap?.leaks.some((leak) => leak.confidence !== 'low');
  return [
    ...isLeaking ? heapFindings(report) : [],
    ...cpuFindings(report),
    ...profileFindings(report, report.alloc, 1),
    gc && gc.count > 0 && finding('heap', 'GC', [`${counted(gc.count, 'collection')} paused the program for `,
      h('b', null, showPercent(gc.pause_share)), ` of the time; the longest pause was ${showDuration(gc.longest_pause)}.`,
      heap && ' Those that snapshots forced are not counted.'], 'Memory', {view: 'memory'}),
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
    cpu && tile('CPU time', showDuration(cpu.total), counted(cpu.samples, 'busy sample')),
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
    options && h('p', null, 'The profiles were made with ', h('code', null, options), '.'));
}

/** @param {Report} report */
function isWholeRecording({captures, heap}) {
  return captures.every((capture) => capture.complete && !capture.lost_events) && (heap?.snapshots ?? []).every((snapshot) => snapshot.complete);
}

/** @param {Report} report */
function trustCard(report) {
  const {warnings, captures, heap} = report;
  const isWhole = isWholeRecording(report);
  const isClean = isWhole && !warnings.length;
  const isRaw = captures.length > 0 || heap;
  const claim = !isWhole ? 'Part of the recording is missing' : isRaw ? 'The recording is complete' : 'Made from a pprof file';
  const reassurance = isRaw ? 'Nothing is cut off, and no event was lost.' : 'It has totals, but no timeline.';
  const detail = isClean ? reassurance : `Read the figures with ${warnings.length === 1 ? 'this' : 'these'} in mind.`;
  return h(`section.card.trust.${isClean ? 'good' : 'caution'}`, {id: 'trust'},
    h('p', null, h('i', {'aria-hidden': true}, isClean ? '✓' : '!'), h('b', null, `${claim}.`), detail), warningList(warnings));
}

/** @param {Report} report */
function gapsCard(report) {
  /** @type {[string, Child[]][]} */
  const gaps = [];
  const recordWith = (/** @type {string} */ topic, /** @type {string} */ command) => gaps.push([topic, [h('code', null, commandToOffer(command))]]);
  const isUnrecorded = (/** @type {'cpu' | 'wall' | 'alloc'} */ metric) => !report[metric] && !isFilteredOut(report, metric);
  if (isUnrecorded('cpu') && isUnrecorded('wall')) recordWith('CPU samples', METRICS.cpu.command);
  if (isUnrecorded('alloc')) recordWith('Allocations', METRICS.alloc.command);
  for (const metric of report.filtered_out) gaps.push([metricLabel(report, metric), ['Recorded, but the filters leave none.']]);
  if (!report.heap) recordWith('Heap snapshots', SNAPSHOT_COMMAND);
  if (!report.sources.some((source) => source.text !== null)) recordWith('Source', 'tracelift report FILE --symbols DIR --source DIR');
  for (const profile of profilesOf(report)) {
    if (omissions(profile).length) gaps.push([metricLabel(report, profile.metric), [omissions(profile).join(' ')]]);
  }
  return gaps.length > 0 && card('gaps', 'Not in this report', null,
    h('dl', null, gaps.flatMap(([topic, text]) => [h('dt', null, topic), h('dd', null, text)])));
}

/** @param {Report} report */
function capturesCard({captures}) {
  /** @type {SortableTable<import('../core/data.js').Capture>} */
  const table = new SortableTable('captures', 8, [
    {key: 'name', title: 'File', kind: 'name', cell: (capture) => [capture.name, capture.heap_walk && h('small', null, 'heap snapshot')]},
    {key: 'duration', title: 'Duration', cell: (capture) => showDuration(capture.duration)},
    {key: 'events', title: 'Events', cell: (capture) => showCount(capture.events)},
    {key: 'lost', title: 'Lost', cell: (capture) => showCount(capture.lost_events)},
    {key: 'complete', title: 'Ending', kind: 'text', cell: (capture) => capture.complete ? 'whole' : h('b', null, 'cut off or damaged')},
  ]);
  return captures.length > 0 && card('captures', 'Captures', null, table.update(captures));
}

/**
 * @param {Report} report
 * @returns {import('../main.js').View}
 */
export function summaryView(report) {
  const [tiles, found] = [headlineTiles(report), findings(report)];
  const first = profileOf(report, report.first_metric);
  // Damage changes how everything reads, so it comes first. Lesser warnings wait until after the findings.
  const isWhole = isWholeRecording(report);
  return {
    element: h('div.stack.narrow', null, heading(report), !isWhole && trustCard(report),
      tiles.length > 0 && h('section.card', null, h('div.tiles', null, tiles)),
      found.length > 0 && card('findings', 'Findings', null, h('ul', null, found)),
      first && categoriesCard(first), isWhole && trustCard(report), gapsCard(report), capturesCard(report), h('p.caption', null, `Made by tracelift ${report.version}. This page works offline and loads nothing.`)),
    update() {},
  };
}
