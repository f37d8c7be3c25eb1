// What a flame graph draws: samples merged from the outermost frame down, or from the innermost up.
import {HIDDEN_STACK, weightOf} from './call_tree.js';

/** @typedef {import('./call_tree.js').CallTree} CallTree */
/** @typedef {import('./call_tree.js').Sample} Sample */
/** @typedef {(parent: Branch, samples: Sample[]) => Branch[]} Split Makes a branch's children. */

/** The stacks that begin with the same frames. Its children are made when they are first asked for. */
export class Branch {
  /** @type {Branch[] | null} */
  #children = null;
  #samples;
  #split;
  weight = 0;
  other = 0;
  /** For most of its weight, the function was compiled into its caller. */
  inlined = false;

  /**
   * @param {Branch | null} parent
   * @param {number} func A function's index, or ~t for thread t. It means nothing at the root.
   * @param {Sample[]} samples
   * @param {Split} split
   */
  constructor(parent, func, samples, split) {
    this.parent = parent;
    this.func = func;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.#samples = samples;
    this.#split = split;
    for (const sample of samples) {
      this.weight += sample.weight;
      this.other += sample.other;
    }
  }

  /** Heaviest first. */
  get children() {
    if (!this.#children) {
      this.#children = this.#split(this, this.#samples).sort((a, b) => b.weight - a.weight || a.func - b.func);
      this.#samples = [];
    }
    return this.#children;
  }

  /** The weight that is in none of its children. */
  get self() {
    return Math.max(0, this.weight - this.children.reduce((sum, child) => sum + child.weight, 0));
  }

  get otherSelf() {
    return Math.max(0, this.other - this.children.reduce((sum, child) => sum + child.other, 0));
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

  /**
   * The heaviest branch under this one whose function is wanted.
   * @param {(func: number) => boolean} isWanted
   */
  findHeaviest(isWanted) {
    let best = null;
    const waiting = [...this.children].reverse();
    for (let branch = waiting.pop(); branch; branch = waiting.pop()) {
      if (best && branch.weight <= best.weight) continue;
      if (isWanted(branch.func)) best = branch;
      else waiting.push(...[...branch.children].reverse());
    }
    return best;
  }
}

/**
 * Samples are ordered by node, so those under each callee lie next to each other.
 * @param {CallTree} tree
 * @param {number} node
 * @returns {Split}
 */
function byCallee(tree, node) {
  return (parent, samples) => {
    const children = [];
    let at = 0;
    while (samples[at]?.node === node) at++;
    for (let child = node + 1; at < samples.length; child = tree.ends[child]) {
      const first = at;
      while (at < samples.length && samples[at].node < tree.ends[child]) at++;
      if (at === first) continue;
      const branch = new Branch(parent, tree.functions[child], samples.slice(first, at), byCallee(tree, child));
      branch.inlined = tree.inlined.has(child);
      children.push(branch);
    }
    return children;
  };
}

/**
 * @param {Sample[]} samples
 * @param {(sample: Sample) => number} keyOf
 */
function groupSamples(samples, keyOf) {
  /** @type {Map<number, Sample[]>} */
  const groups = new Map();
  for (const sample of samples) {
    const group = groups.get(keyOf(sample));
    if (group) group.push(sample);
    else groups.set(keyOf(sample), [sample]);
  }
  return groups;
}

/**
 * Each level moves its samples one frame towards the root.
 * @param {CallTree} tree
 * @returns {Split}
 */
function byCaller(tree) {
  const toCaller = (/** @type {Sample} */ {node, thread, weight, other}) => ({node: tree.parents[node], thread, weight, other});
  /** @type {Split} */
  const split = (parent, samples) => {
    const groups = groupSamples(samples.filter((sample) => sample.node), (sample) => tree.functions[sample.node]);
    return Array.from(groups, ([func, group]) => {
      const branch = new Branch(parent, func, group.map(toCaller), split);
      branch.inlined = tree.inlined.size > 0 && weightOf(group.filter(({node}) => tree.inlined.has(node))) > branch.weight / 2;
      return branch;
    });
  };
  return split;
}

/**
 * @param {CallTree} tree
 * @param {Sample[]} samples Ordered by thread and then by node.
 * @param {{inverted?: boolean, byThread?: boolean}} [shape]
 */
export function rootBranch(tree, samples, {inverted, byThread} = {}) {
  const split = inverted ? byCaller(tree) : byCallee(tree, 0);
  /** @type {Split} */
  const threads = (root) => Array.from(groupSamples(samples, (sample) => sample.thread),
    ([thread, group]) => new Branch(root, ~thread, group, split));
  return new Branch(null, HIDDEN_STACK, samples, byThread ? threads : split);
}
