// Numbers and names as people read them; the numbers are spelled as on the command line.

/** @typedef {import('./data.js').Unit} Unit */

/**
 * As printf does it: toFixed would round an exact half up, and not to even.
 * @param {number} value
 * @param {number} digits
 */
function withDecimals(value, digits) {
  const isHalf = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  return (isHalf ? 2 * Math.round(value * 10 ** digits / 2) / 10 ** digits : value).toFixed(digits);
}

/** @param {number} count */
export function showCount(count) {
  return Math.round(count).toLocaleString('en-US');
}

/** @param {number} bytes */
export function showBytes(bytes) {
  if (Math.abs(bytes) < 1024) return `${Math.round(bytes)} B`;
  let value = bytes / 1024;
  let prefix = 0;
  for (; Math.abs(value) >= 1023.95; prefix++) value /= 1024;
  return `${withDecimals(value, 1)} ${'KMGTPE'[prefix]}B`;
}

/** @param {number} ns */
export function showDuration(ns) {
  const ms = ns / 1e6;
  if (ns === 0) return '0 ms';
  if (Math.abs(ms) < 999.95) return `${withDecimals(ms, Math.abs(ms) < 1 ? 3 : 1)} ms`;
  return `${withDecimals(ms / 1000, 2)} s`;
}

/**
 * A point on a time axis, without trailing zeros.
 * @param {number} ns
 */
export function showInstant(ns) {
  return `${Number((ns / 1e9).toFixed(6))} s`;
}

/** @param {number} share */
export function showPercent(share) {
  return share > 0 && share < 0.0005 ? '<0.1%' : `${withDecimals(share * 100, 1)}%`;
}

/**
 * @param {Unit} unit
 * @param {number} weight
 */
export function showWeight(unit, weight) {
  return {ns: showDuration, bytes: showBytes, count: showCount}[unit](weight);
}

/**
 * @param {number} change
 * @param {(size: number) => string} show
 */
export function showSigned(change, show) {
  return (change > 0 ? '+' : change < 0 ? '-' : '') + show(Math.abs(change));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${showCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/**
 * The smallest of 1, 2, 5, 10, 20... that is at least `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}
