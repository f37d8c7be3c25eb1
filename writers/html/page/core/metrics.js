// What the page calls each metric, and how to record one that is missing.
import {profileOf} from './data.js';
import {host} from './host.js';

/** @typedef {import('./data.js').Report} Report */
/** @typedef {{label: string, noun: string, none: string, how: string, command: string}} MetricText */

export const RECORD_COMMAND = 'tracelift record -p PID -o app.trace';
export const SNAPSHOT_COMMAND = 'tracelift record --heap-every 10s -p PID -o app.trace';

/**
 * These always have a button, which says how to record them. Any other metric has one when the page holds it.
 * @type {Record<string, MetricText>}
 */
export const METRICS = {
  cpu: {
    label: 'CPU', noun: 'CPU samples', none: 'No CPU samples', command: RECORD_COMMAND,
    how: 'Record the program while it is working. Threads that only wait appear under wall time.',
  },
  wall: {
    label: 'Wall time', noun: 'thread samples', none: 'No thread samples', how: 'Only the runtime’s sampler sees threads that wait.',
    command: 'tracelift record --sampler runtime -p PID -o app.trace',
  },
  alloc: {
    label: 'Allocations', noun: 'allocations', none: 'No allocations were recorded', how: 'Allocation stacks are recorded on request.',
    command: 'tracelift record --alloc -p PID -o app.trace',
  },
  exceptions: {
    label: 'Exceptions', noun: 'exceptions', none: 'No exceptions', command: RECORD_COMMAND,
    how: 'Either none was thrown, or the recording left them out. This records them:',
  },
  contention: {
    label: 'Lock waits', noun: 'lock waits', none: 'No lock waits', command: RECORD_COMMAND,
    how: 'Either no thread waited for a lock, or the recording left the waits out. This records them:',
  },
};

/**
 * In an editor, the command of its own that records the same.
 * @param {string} command
 */
export function commandToOffer(command) {
  /** @type {Record<string, string>} */
  const inEditor = {[RECORD_COMMAND]: 'Profile CPU', [SNAPSHOT_COMMAND]: 'Track Memory', [METRICS.alloc.command]: 'Track Memory'};
  return host() && inEditor[command] ? `tracelift: ${inEditor[command]}` : command;
}

/** @param {Report} report */
export function metricNames(report) {
  return [...new Set([...Object.keys(METRICS), ...report.metrics])];
}

/** @param {Report} report */
export function profilesOf(report) {
  return metricNames(report).flatMap((metric) => profileOf(report, metric) ?? []);
}

/**
 * @param {Report} report
 * @param {string} metric
 */
export function metricLabel(report, metric) {
  return METRICS[metric]?.label ?? profileOf(report, metric)?.title ?? metric;
}

/**
 * Whether the metric was recorded, but the report's filters left none of it.
 * @param {Report} report
 * @param {string} metric
 */
export function isFilteredOut(report, metric) {
  return report.filtered_out.includes(metric);
}
