// What was recorded, whether it can be trusted, and what stands out. Each finding links to its evidence.
import {profileOf} from '../core/data.js';
import {h} from '../core/dom.js';
import {counted, showBytes, showCount, showDuration} from '../core/format.js';
import {METRICS, SNAPSHOT_COMMAND, commandToOffer, isFilteredOut, metricLabel, profilesOf} from '../core/metrics.js';
import {fragment} from '../core/state.js';
import {omissions} from '../widgets/frames.js';
import {caption, card, placeLink, tile, warningList} from '../widgets/parts.js';
import {SortableTable} from '../widgets/table.js';
import {categoriesCard} from './profile_functions.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Finding} Finding */
/** @typedef {import('../core/dom.js').Child} Child */

/**
 * The message, in which the place is a link.
 * @param {Finding} finding
 * @returns {Child[]}
 */
function sentence(finding) {
  const {message, metric} = finding;
  const link = placeLink(finding, metric ?? undefined);
  const name = link?.textContent ?? '';
  const at = link ? message.indexOf(`(${name})`) : -1;
  return at < 0 ? [message, link && ' ', link] : [message.slice(0, at + 1), link, message.slice(at + 1 + name.length)];
}

/**
 * @param {Report} report
 * @param {Finding} finding
 */
function findingRow(report, finding) {
  const {metric, leak, advice} = finding;
  const isProblem = finding.severity === 'problem';
  const evidence = metric ? report[metric] && h('a.evidence', {href: fragment({view: 'profile', metric})}, 'Profile') :
    (report.heap || report.gc) && h('a.evidence', {href: fragment({view: 'memory', leak})}, 'Memory');
  return h(`li.${metric ?? (leak ? 'leaks' : 'heap')}`, {'data-code': finding.code},
    h('span.topic', null, isProblem ? h('b', null, 'Problem') : 'Note'),
    h('p', null, sentence(finding), advice && [' ', caption(advice)]), evidence);
}

/** @param {Report} report */
function findingsCard(report) {
  const {findings, options} = report;
  const verdict = !findings.some((finding) => finding.severity === 'problem') && 'No problems found';
  const remark = [verdict, options && 'Of the whole recording, without the filters'].filter(Boolean).join('  ·  ');
  return card('findings', 'Findings', caption(remark), h('ul', null, findings.map((finding) => findingRow(report, finding))));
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
  const tiles = headlineTiles(report);
  const first = profileOf(report, report.first_metric);
  // Damage changes how everything reads, so it comes first. Lesser warnings wait until after the findings.
  const isWhole = isWholeRecording(report);
  return {
    element: h('div.stack.narrow', null, heading(report), !isWhole && trustCard(report),
      tiles.length > 0 && h('section.card', null, h('div.tiles', null, tiles)),
      findingsCard(report),
      first && categoriesCard(first), isWhole && trustCard(report), gapsCard(report), capturesCard(report), h('p.caption', null, `Made by tracelift ${report.version}. This page works offline and loads nothing.`)),
    update() {},
  };
}
