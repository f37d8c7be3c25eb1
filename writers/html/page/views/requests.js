// The requests view: the endpoints, where the chosen one's time goes, and the slowest requests.
import {fill, h} from '../core/dom.js';
import {counted, showCount, showDuration} from '../core/format.js';
import {change} from '../core/state.js';
import {caption, card, footnote, legend, placeLink, shareBar} from '../widgets/parts.js';
import {SortableTable} from '../widgets/table.js';

/** As in the JSON of `tracelift requests`, so times are in milliseconds. */
/** @typedef {{kind: string, display: string | null, file: string | null, line: number | null}} RequestSite */
/** @typedef {RequestSite & {ms: number}} RequestPart */
/** @typedef {RequestPart & {name: string, per_request: number}} RequestCall */
/**
 * @typedef {object} Endpoint
 * @property {string} name
 * @property {number} count
 * @property {number} unfinished
 * @property {number | null} p50_ms
 * @property {number | null} p99_ms
 * @property {number} total_ms
 * @property {{count: number, queued_ms: number, p50_ms: number, p99_ms: number} | null} with_queue
 * @property {{status: number, count: number}[]} statuses
 * @property {RequestPart[]} parts
 * @property {RequestCall[]} calls
 * @property {RequestCall[]} activities
 * @property {(RequestSite & {slow_ms: number, median_ms: number})[]} differences
 */
/** @typedef {{endpoint: string, path: string | null, finished: boolean, ms: number, parts: RequestPart[], timeline: RequestPart[]}} SlowRequest */
/**
 * @typedef {object} Requests
 * @property {number} count
 * @property {number} unfinished
 * @property {boolean} pool_starved
 * @property {number} pool_exhausted_ms
 * @property {Endpoint[]} endpoints
 * @property {SlowRequest[]} slowest
 */

/** @type {Record<string, string>} */
const PART_LABELS = {cpu: 'CPU', await: 'Awaiting', blocked: 'Blocked', lock: 'Lock', gc: 'GC pause', ready: 'Waiting for a core', other: 'Other'};

/** @param {number | null} ms */
function showRequestTime(ms) {
  return ms === null ? '' : showDuration(ms * 1e6);
}

/** @param {RequestSite} site */
function describeRequestSite({kind, display}) {
  return PART_LABELS[kind] + (display ? ` in ${display}` : '');
}

/** @param {RequestPart[]} parts */
function partStrip(parts) {
  const whole = parts.reduce((sum, part) => sum + part.ms, 0) || 1;
  return h('span.strip', null, parts.map((part) => h(`i.part-${part.kind}`,
    {style: `width:${part.ms / whole * 100}%`, title: `${describeRequestSite(part)}: ${showRequestTime(part.ms)}`})));
}

/** @returns {SortableTable<Endpoint>} */
function endpointTable() {
  const statuses = (/** @type {Endpoint} */ endpoint) => endpoint.statuses.map(({status, count}) =>
    endpoint.statuses.length > 1 ? `${status}×${showCount(count)}` : status).join(' ');
  return new SortableTable('endpoints', 12, [
    {key: 'name', title: 'Endpoint', kind: 'name', order: (row) => row.name, cell: (row) => row.name},
    {key: 'count', title: 'Count', order: (row) => row.count, cell: (row) => showCount(row.count)},
    {key: 'status', title: 'Status', kind: 'text', cell: statuses},
    {key: 'p50', title: 'p50', order: (row) => row.p50_ms ?? 0, cell: (row) => showRequestTime(row.p50_ms)},
    {key: 'p99', title: 'p99', order: (row) => row.p99_ms ?? 0, cell: (row) => showRequestTime(row.p99_ms)},
    {key: 'queued', title: 'Queued before', order: (row) => row.with_queue?.queued_ms ?? 0, cell: (row) => showRequestTime(row.with_queue?.queued_ms ?? null)},
    {key: 'total', title: 'Total', order: (row) => row.total_ms, cell: (row) => showRequestTime(row.total_ms)},
    {key: 'parts', title: 'Parts', kind: 'text', cell: (row) => partStrip(row.parts)},
  ]);
}

/** @param {Endpoint} endpoint */
function endpointCard(endpoint) {
  const mean = endpoint.total_ms / (endpoint.count || endpoint.unfinished);
  const queue = endpoint.with_queue;
  const calls = [...endpoint.calls, ...endpoint.activities];
  /** @type {SortableTable<RequestPart>} */
  const partTable = new SortableTable('parts', 8, [
    {key: 'part', title: 'Part', kind: 'name', cell: (part) => describeRequestSite(part)},
    {key: 'place', title: 'Line', kind: 'text', cell: (part) => placeLink(part)},
    {key: 'time', title: 'Time', cell: (part) => showRequestTime(part.ms)},
    {key: 'share', title: 'Share', cell: (part) => shareBar(part.ms / (mean || 1), `part-${part.kind}`)},
  ]);
  /** @type {SortableTable<RequestCall>} */
  const callTable = new SortableTable('calls', 5, [
    {key: 'call', title: 'Call', kind: 'name', cell: (call) => h('span', {title: call.name}, call.name)},
    {key: 'place', title: 'Line', kind: 'text', cell: (call) => placeLink(call)},
    {key: 'count', title: 'Per request', cell: (call) => String(Number(call.per_request.toFixed(2)))},
    {key: 'time', title: 'Time', cell: (call) => showRequestTime(call.ms)},
  ]);
  return card('endpoint', endpoint.name, caption(`${showRequestTime(mean)} a request`),
    partTable.update(endpoint.parts), calls.length > 0 && callTable.update(calls),
    queue !== null && footnote(`With the time in the thread pool's queue before it starts, p50 is ${showRequestTime(queue.p50_ms)} ` +
      `and p99 ${showRequestTime(queue.p99_ms)}` + (queue.count < endpoint.count ? `, among ${counted(queue.count, 'request')}.` : '.')),
    endpoint.differences.slice(0, 2).map((part) => footnote(`The slowest 5% differ in: ${describeRequestSite(part)} `, placeLink(part),
      ` with ${showRequestTime(part.slow_ms)}, against ${showRequestTime(part.median_ms)} at the median.`)));
}

/** @param {SlowRequest[]} slowest */
function slowestCard(slowest) {
  /** @type {SortableTable<SlowRequest>} */
  const table = new SortableTable('slowest', 10, [
    {key: 'request', title: 'Request', kind: 'name', cell: (row) => [row.path ?? row.endpoint, !row.finished && caption(' unfinished')]},
    {key: 'time', title: 'Time', cell: (row) => showRequestTime(row.ms)},
    {key: 'timeline', title: 'Timeline', kind: 'text', cell: (row) => partStrip(row.timeline)},
    {key: 'place', title: 'Largest part', kind: 'text', cell: ({parts: [part]}) => part && [`${PART_LABELS[part.kind]} `, placeLink(part)]},
  ]);
  return card('slowest', 'The slowest requests', null, table.update(slowest));
}

/** @param {import('../core/data.js').Report} report */
export function requestsView({requests}) {
  const element = h('div.stack', {id: 'requests'});
  const table = endpointTable();
  return {
    element,
    /** @param {URLSearchParams} state */
    update(state) {
      if (!requests) return;
      const chosen = requests.endpoints.find(({name}) => name === state.get('endpoint')) ?? requests.endpoints[0];
      const count = counted(requests.count, 'request') + (requests.unfinished ? `, and ${showCount(requests.unfinished)} unfinished` : '');
      fill(element,
        card('endpoints', 'Endpoints', [caption(count), h('span.spacer'), legend(Object.entries(PART_LABELS).map(([kind, label]) => [`part-${kind}`, label]))],
          table.update(requests.endpoints, {isChosen: (row) => row === chosen, choose: (row) => change({endpoint: row.name})}),
          requests.pool_starved && footnote(`The thread pool had no free thread for ${showRequestTime(requests.pool_exhausted_ms)}. ` +
            'A request that queues for one has not started yet, so clients waited longer than these times say.')),
        endpointCard(chosen), slowestCard(requests.slowest));
    },
  };
}
