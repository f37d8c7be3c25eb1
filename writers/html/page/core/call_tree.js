// A profile's call tree, and the sums over it that tables and timelines show.

/** @typedef {import('./data.js').Profile} Profile */
/** @typedef {{first: number, end: number, thread: number | null}} Scope A range of buckets, and one thread or all. */
/**
 * The weight of the stacks that end at one node.
 * @typedef {object} Sample
 * @property {number} node
 * @property {number} thread 0 unless threads are kept apart.
 * @property {number} weight
 * @property {number} other In a comparison, the weight on the other side.
 */

/** Stands for a stack in which every frame is hidden. */
export const HIDDEN_STACK = 0x7fffffff;

/**
 * Drops the frames that are not kept, and merges the call paths that become equal.
 * @param {import('./data.js').StoredTree} stored
 * @param {(func: number) => boolean} isKept
 */
function mergePaths(stored, isKept) {
  const [parents, functions, nodeOf] = [[0, 0], [HIDDEN_STACK, HIDDEN_STACK], [0]];
  /** @type {Map<number, number>} */
  const children = new Map();
  for (let node = 1; node < stored.parents.length; node++) {
    const [parent, func] = [nodeOf[stored.parents[node]], stored.functions[node]];
    const key = func * (stored.parents.length + 1) + parent;
    if (isKept(func) && !children.has(key)) {
      children.set(key, parents.length);
      parents.push(parent);
      functions.push(func);
    }
    nodeOf.push(children.get(key) ?? parent);
  }
  // Node 1 takes the stacks that have no frame left.
  return {parents, functions, nodeOf: nodeOf.map((node) => node || 1)};
}

/**
 * Each node's number in depth-first order, and the size of its subtree.
 * @param {number[]} parents Parents come before their children.
 */
function depthFirstOrder(parents) {
  const sizes = parents.map(() => 1);
  for (let node = parents.length - 1; node > 0; node--) sizes[parents[node]] += sizes[node];
  const [numbers, nextChild] = [[0], [1]];
  for (let node = 1; node < parents.length; node++) {
    numbers.push(nextChild[parents[node]]);
    nextChild.push(numbers[node] + 1);
    nextChild[parents[node]] += sizes[node];
  }
  return {numbers, sizes};
}

/** Nodes are numbered depth first from the root, 0. The subtree of `node` is the nodes up to `ends[node]`. */
export class CallTree {
  /**
   * @param {import('./data.js').StoredTree} stored
   * @param {(func: number) => boolean} [isKept]
   */
  constructor(stored, isKept = () => true) {
    const merged = mergePaths(stored, isKept);
    const {numbers, sizes} = depthFirstOrder(merged.parents);
    this.size = numbers.length;
    this.parents = new Int32Array(this.size);
    this.functions = new Int32Array(this.size);
    this.ends = new Int32Array(this.size);
    numbers.forEach((number, node) => {
      this.parents[number] = numbers[merged.parents[node]];
      this.functions[number] = merged.functions[node];
      this.ends[number] = number + sizes[node];
    });
    /** For each node of the stored tree, the node here. */
    this.nodeOf = merged.nodeOf.map((node) => numbers[node]);
    this.inlined = new Set(stored.inlined.filter((node) => isKept(stored.functions[node])).map((node) => this.nodeOf[node]));
    this.isRecursive = this.#findRecursion();
  }

  /** Marks the nodes whose function is also above them, so that totals count it once. */
  #findRecursion() {
    const marks = new Uint8Array(this.size);
    /** @type {Map<number, number>} */
    const openUntil = new Map();
    for (let node = 1; node < this.size; node++) {
      if (node < (openUntil.get(this.functions[node]) ?? 0)) marks[node] = 1;
      else openUntil.set(this.functions[node], this.ends[node]);
    }
    return marks;
  }

  /**
   * Marks the nodes whose stack has a function that is wanted.
   * @param {(func: number) => boolean} isWanted
   */
  stacksWith(isWanted) {
    const marks = new Uint8Array(this.size);
    for (let node = 1; node < this.size; node++) marks[node] = marks[this.parents[node]] || Number(isWanted(this.functions[node]));
    return marks;
  }

  /**
   * Each node's own weight, and its weight with everything under it.
   * @param {Sample[]} samples
   */
  weigh(samples) {
    const self = new Float64Array(this.size);
    for (const {node, weight} of samples) self[node] += weight;
    const total = self.slice();
    for (let node = this.size - 1; node > 0; node--) total[this.parents[node]] += total[node];
    return {self, total};
  }
}

/**
 * The samples in a scope, ordered by thread and then by node.
 * @param {Profile} profile
 * @param {CallTree} tree
 * @param {Scope} scope
 * @param {boolean} byThread
 * @returns {Sample[]}
 */
export function samplesIn(profile, tree, scope, byThread) {
  /** @type {Map<number, number>} */
  const weights = new Map();
  for (const cells of profile.buckets.slice(scope.first, scope.end)) {
    for (let at = 0; at < cells.length; at += 3) {
      if (scope.thread !== null && cells[at + 1] !== scope.thread) continue;
      const key = (byThread ? cells[at + 1] * tree.size : 0) + tree.nodeOf[cells[at]];
      weights.set(key, (weights.get(key) ?? 0) + cells[at + 2]);
    }
  }
  return Array.from(Int32Array.from(weights.keys()).sort(), (key) =>
    ({node: key % tree.size, thread: Math.floor(key / tree.size), weight: weights.get(key) ?? 0, other: 0}));
}

/**
 * @param {Profile} profile
 * @returns {Scope}
 */
export function wholeScope(profile) {
  return {first: 0, end: profile.buckets.length, thread: null};
}

/** @param {Sample[]} samples */
export function weightOf(samples) {
  return samples.reduce((sum, sample) => sum + sample.weight, 0);
}

/**
 * Each bucket's weight.
 * @param {Profile} profile
 * @param {CallTree} tree
 * @param {number | null} thread
 * @param {Uint8Array} [marks] Only the marked nodes count.
 */
export function bucketWeights(profile, tree, thread, marks) {
  return profile.buckets.map((cells) => {
    let sum = 0;
    for (let at = 0; at < cells.length; at += 3) {
      if ((!marks || marks[tree.nodeOf[cells[at]]]) && (thread === null || cells[at + 1] === thread)) sum += cells[at + 2];
    }
    return sum;
  });
}

/**
 * Self and total weight by function.
 * @param {CallTree} tree
 * @param {Sample[]} samples
 */
export function functionWeights(tree, samples) {
  const {self, total} = tree.weigh(samples);
  /** @type {Map<number, {self: number, total: number}>} */
  const sums = new Map();
  for (let node = 1; node < tree.size; node++) {
    if (!total[node]) continue;
    let sum = sums.get(tree.functions[node]);
    if (!sum) sums.set(tree.functions[node], sum = {self: 0, total: 0});
    sum.self += self[node];
    if (!tree.isRecursive[node]) sum.total += total[node];
  }
  return sums;
}

/**
 * The weight under a function, by the caller of its outermost frame, the heaviest first.
 * @param {CallTree} tree
 * @param {Sample[]} samples
 * @param {number} func
 */
export function callersOf(tree, samples, func) {
  const {total} = tree.weigh(samples);
  /** @type {Map<number, number>} */
  const weights = new Map();
  for (let node = 1; node < tree.size; node++) {
    if (tree.functions[node] !== func || tree.isRecursive[node] || !tree.parents[node] || !total[node]) continue;
    const caller = tree.functions[tree.parents[node]];
    weights.set(caller, (weights.get(caller) ?? 0) + total[node]);
  }
  return Array.from(weights, ([caller, weight]) => ({func: caller, weight})).sort((a, b) => b.weight - a.weight);
}
