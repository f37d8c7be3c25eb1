// Adds up a profile's weights over time buckets and threads, and merges stacks into a tree.

/** @typedef {import('./data.js').Profile} Profile */
/**
 * @typedef {object} Stack
 * @property {number[]} frames Indices of functions, outermost first. Thread t is the frame ~t.
 * @property {number} weight
 * @property {number} [other] In a comparison, the weight on the other side.
 */
/** @typedef {{first: number, end: number, thread: number | null}} Scope Buckets, and one thread or all. */

/** Stands for a stack that has no frame of the program's own. */
export const FRAMEWORK_FRAME = 0x7fffffff;

/**
 * @param {import('./data.js').CallTree} tree
 * @param {number} node
 */
export function framesOf(tree, node) {
  const frames = [];
  for (; node; node = tree.parents[node]) frames.push(tree.functions[node]);
  return frames.reverse();
}

/**
 * @param {Profile} profile
 * @param {Scope} scope
 * @param {boolean} byThread
 * @returns {Stack[]}
 */
export function stacksIn(profile, scope, byThread) {
  const threads = byThread ? profile.threads.length : 1;
  /** @type {Map<number, number>} */
  const weights = new Map();
  for (const cells of profile.buckets.slice(scope.first, scope.end)) {
    for (let at = 0; at < cells.length; at += 3) {
      if (scope.thread !== null && cells[at + 1] !== scope.thread) continue;
      const key = cells[at] * threads + (byThread ? cells[at + 1] : 0);
      weights.set(key, (weights.get(key) ?? 0) + cells[at + 2]);
    }
  }
  return Array.from(weights, ([key, weight]) => {
    const frames = framesOf(profile.tree, Math.floor(key / threads));
    if (byThread) frames.unshift(~(key % threads));
    return {frames, weight};
  });
}

/**
 * Each bucket's weight, counting only stacks with a function that is `wanted`.
 * @param {Profile} profile
 * @param {number | null} thread
 * @param {(func: number) => boolean} wanted
 */
export function bucketWeights(profile, thread, wanted) {
  const {parents, functions} = profile.tree;
  const counts = new Uint8Array(parents.length);
  for (let node = 1; node < parents.length; node++) counts[node] = counts[parents[node]] || Number(wanted(functions[node]));
  return profile.buckets.map((cells) => {
    let sum = 0;
    for (let at = 0; at < cells.length; at += 3) {
      if (counts[cells[at]] && (thread === null || cells[at + 1] === thread)) sum += cells[at + 2];
    }
    return sum;
  });
}

/** @param {Stack[]} stacks */
export function weightOf(stacks) {
  return stacks.reduce((sum, stack) => sum + stack.weight, 0);
}

/**
 * Each function's weight in some stacks, with shares of their whole weight.
 * @param {Stack[]} stacks
 * @returns {import('./data.js').FunctionRow[]}
 */
export function functionRows(stacks) {
  /** @type {Map<number, {self: number, total: number, last: Stack | null}>} */
  const sums = new Map();
  for (const stack of stacks) {
    stack.frames.forEach((func, depth) => {
      if (func < 0) return;
      let sum = sums.get(func);
      if (!sum) sums.set(func, sum = {self: 0, total: 0, last: null});
      if (sum.last !== stack) sum.total += stack.weight;
      if (depth === stack.frames.length - 1) sum.self += stack.weight;
      sum.last = stack;
    });
  }
  const whole = weightOf(stacks) || 1;
  return Array.from(sums, ([func, {self, total}]) => ({func, self, total, self_share: self / whole, total_share: total / whole}));
}

/**
 * The weight under a function, by the caller of its outermost frame, the heaviest first.
 * @param {Stack[]} stacks
 * @param {number} func
 */
export function callersOf(stacks, func) {
  /** @type {Map<number, number>} */
  const weights = new Map();
  for (const {frames, weight} of stacks) {
    const caller = frames[frames.indexOf(func) - 1];
    if (caller >= 0) weights.set(caller, (weights.get(caller) ?? 0) + weight);
  }
  return Array.from(weights, ([caller, weight]) => ({func: caller, weight})).sort((a, b) => b.weight - a.weight);
}

/**
 * Drops the frames that are not `kept`, turns the rest upside down, or both. A thread stays outermost.
 * @param {Stack[]} stacks
 * @param {((func: number) => boolean) | null} kept
 * @param {boolean} inverted
 * @returns {Stack[]}
 */
export function reshape(stacks, kept, inverted) {
  if (!kept && !inverted) return stacks;
  return stacks.map((stack) => {
    const frames = stack.frames.filter((func) => func >= 0 && (!kept || kept(func)));
    if (!frames.length) frames.push(FRAMEWORK_FRAME);
    if (inverted) frames.reverse();
    if (stack.frames[0] < 0) frames.unshift(stack.frames[0]);
    return {...stack, frames};
  });
}

/** The stacks that begin with the same frames. Children are merged only when somebody looks. */
export class Branch {
  /** @type {Branch[] | null} */
  #children = null;
  /** @type {Stack[]} */
  #stacks = [];
  weight = 0;
  self = 0;
  other = 0;
  otherSelf = 0;

  /**
   * @param {Branch | null} parent
   * @param {number} func Means nothing at the root.
   */
  constructor(parent, func) {
    this.parent = parent;
    this.func = func;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** @param {Stack[]} stacks */
  static root(stacks) {
    const root = new Branch(null, FRAMEWORK_FRAME);
    for (const stack of stacks) root.#add(stack);
    return root;
  }

  /** @param {Stack} stack */
  #add(stack) {
    this.weight += stack.weight;
    this.other += stack.other ?? 0;
    if (stack.frames.length > this.depth) {
      this.#stacks.push(stack);
    } else {
      this.self += stack.weight;
      this.otherSelf += stack.other ?? 0;
    }
  }

  /** Heaviest first. */
  get children() {
    if (this.#children) return this.#children;
    /** @type {Map<number, Branch>} */
    const children = new Map();
    for (const stack of this.#stacks) {
      const func = stack.frames[this.depth];
      let child = children.get(func);
      if (!child) children.set(func, child = new Branch(this, func));
      child.#add(stack);
    }
    this.#stacks = [];
    return this.#children = [...children.values()].sort((a, b) => b.weight - a.weight || a.func - b.func);
  }

  /** From the root's child down to this branch. */
  get path() {
    const path = [];
    for (let branch = /** @type {Branch} */ (this); branch.parent; branch = branch.parent) path.push(branch);
    return path.reverse();
  }

  /**
   * Follows functions downwards for as long as they exist.
   * @param {number[]} funcs
   */
  descend(funcs) {
    let branch = /** @type {Branch} */ (this);
    for (const func of funcs) {
      const child = branch.children.find((candidate) => candidate.func === func);
      if (!child) break;
      branch = child;
    }
    return branch;
  }
}
