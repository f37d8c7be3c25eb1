// The part of a profile that the time range, the thread and the shape settings select.
import {rootBranch} from './branch.js';
import {CallTree, bucketWeights, functionWeights, samplesIn, weightOf, wholeScope} from './call_tree.js';
import {PRUNED_FRAME, isOwn} from './data.js';
import {indexSetting} from './state.js';

/** @typedef {import('./data.js').Profile} Profile */
/** @typedef {import('./data.js').FunctionRow & {isLowerBound?: boolean}} SelectedRow Pruning may hide part of a total. */
/** @typedef {ReturnType<Selector['select']>} Selection */

export const SELECTION_SETTINGS = ['from', 'to', 'thread', 'own', 'threads', 'inverted'];

// Seconds in a fragment are decimal, so a bucket's edge comes back slightly off.
const EDGE_TOLERANCE = 1e-6;
// When self shares add up to more than this, threads ran at the same time.
const MOST_TICK_SHARES = 1.02;

/**
 * The buckets that cover `from` and `to`. Each metric has buckets of its own length.
 * @param {Profile} profile
 * @param {URLSearchParams} state
 */
function scopeOf(profile, state) {
  const count = profile.buckets.length;
  const position = (/** @type {string} */ key) => (parseFloat(state.get(key) ?? '') * 1e9 - profile.start) / profile.step;
  const first = Math.max(0, Math.min(count - 1, Math.floor(position('from') + EDGE_TOLERANCE) || 0));
  const end = position('to') > first ? Math.ceil(position('to') - EDGE_TOLERANCE) : count;
  return {first, end: Math.max(first + 1, Math.min(count, end)), thread: indexSetting(state, 'thread', profile.threads.length)};
}

/**
 * Whether shares of sampler ticks, which `top` prints, can be read as parts of a whole.
 * @param {Profile} profile
 */
export function tickSharesAddUp(profile) {
  return profile.functions.reduce((sum, row) => sum + row.self_share, 0) <= MOST_TICK_SHARES;
}

/** Keeps what stays the same from one selection to the next. */
export class Selector {
  /** @type {Map<boolean, CallTree>} */
  #trees = new Map();
  /** @type {ReturnType<typeof functionWeights> | undefined} */
  #unfiltered;

  /**
   * @param {import('./data.js').Report} report
   * @param {Profile} profile
   */
  constructor(report, profile) {
    this.functions = report.functions;
    this.profile = profile;
    this.exactTotals = new Map(profile.functions.map((row) => [row.func, row.total]));
  }

  /** @param {URLSearchParams} state */
  select(state) {
    const {profile} = this;
    const [ownOnly, byThread, inverted] = ['own', 'threads', 'inverted'].map((key) => state.has(key));
    const [scope, tree] = [scopeOf(profile, state), this.#tree(ownOnly)];
    const samples = samplesIn(profile, tree, scope, byThread);
    const narrowed = scope.end - scope.first < profile.buckets.length || scope.thread !== null;
    const whole = weightOf(samples);
    const asInTop = !narrowed && !ownOnly && tickSharesAddUp(profile);
    const sums = narrowed ? this.#sumsInPart(tree, samples) : ownOnly ? this.#sumsOfOwnCode(tree, samples) : profile.functions;
    /** @type {SelectedRow[]} */
    const rows = asInTop ? profile.functions : sums
      .filter((row) => this.functions[row.func]?.name !== PRUNED_FRAME)
      .map((row) => ({...row, self_share: row.self / (whole || 1), total_share: row.total / (whole || 1)}))
      .sort((a, b) => b.self - a.self || b.total - a.total);
    const root = rootBranch(tree, samples, {inverted, byThread});
    return {scope, tree, samples, narrowed, ownOnly, inverted, whole, asInTop, rows, root,
      weights: bucketWeights(profile, tree, scope.thread)};
  }

  /**
   * Whether pruning took any of the function's frames out of the tree.
   * @param {number} func
   */
  isShortened(func) {
    const {profile} = this;
    if (!profile.left_out.pruned || !this.functions[func]) return false;
    const tree = this.#tree(false);
    this.#unfiltered ??= functionWeights(tree, samplesIn(profile, tree, wholeScope(profile), false));
    return this.#unfiltered.get(func)?.total !== this.exactTotals.get(func);
  }

  /** @param {boolean} ownOnly */
  #tree(ownOnly) {
    const tree = this.#trees.get(ownOnly) ?? new CallTree(this.profile.tree, (func) => !ownOnly || isOwn(this.functions[func]));
    this.#trees.set(ownOnly, tree);
    return tree;
  }

  /**
   * @param {CallTree} tree
   * @param {import('./call_tree.js').Sample[]} samples
   */
  #sumsInPart(tree, samples) {
    return Array.from(functionWeights(tree, samples), ([func, sums]) => ({func, ...sums, isLowerBound: this.isShortened(func)}));
  }

  /**
   * Hiding other frames changes no function's total, so the exact totals still hold.
   * @param {CallTree} tree
   * @param {import('./call_tree.js').Sample[]} samples
   */
  #sumsOfOwnCode(tree, samples) {
    const rows = new Map(this.#sumsInPart(tree, samples).map((row) => [row.func, row]));
    for (const [func, total] of this.exactTotals) {
      if (isOwn(this.functions[func])) rows.set(func, {func, self: rows.get(func)?.self ?? 0, total, isLowerBound: false});
    }
    return [...rows.values()];
  }
}
