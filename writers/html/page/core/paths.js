// The reference paths from roots to a type, and which of their steps to fold away.

/** @typedef {import('./data.js').Heap} Heap */
/**
 * @typedef {object} Step
 * @property {string} name The type's.
 * @property {string} short_name
 * @property {boolean} own
 * @property {number | null} count Null where the step stands for some that the analysis left out.
 * @property {string | null} field The one that leads to the next step. "a|b" if several fit.
 * @property {boolean} repeats Objects of the type hold each other, as in a linked list.
 */

// A path with up to this many steps is shown whole.
const LONGEST_UNFOLDED = 6;

/** @type {[RegExp, string][]} */
const ROOT_MEANINGS = [
  [/^thread static/, 'A field that each thread has for as long as it lives.'],
  [/^static/, 'A static field or an F# module value. It lives as long as the program.'],
  [/^stack/, 'A local variable or an argument of a method that is running.'],
  [/^dependent handle/, 'A value in a ConditionalWeakTable. It lives as long as its key.'],
  [/handle/, 'A GCHandle, which the program, a library or the runtime has not freed.'],
  [/^other root/, 'A reference that the runtime holds itself, without saying why.'],
  [/^finalizer queue/, 'Unreachable, but waiting for its finalizer to run.'],
  [/^\[several roots/, 'More than one root reaches these, so none of them alone keeps them alive.'],
  [/^\[no root/, 'Garbage, or string literals and types that the runtime never collects.'],
  [/^\[root unknown/, 'The snapshot lost the references that lead here.'],
];

/**
 * What a root's label means; empty if it is not one.
 * @param {string} label
 */
export function rootMeaning(label) {
  return ROOT_MEANINGS.find(([pattern]) => pattern.test(label))?.[1] ?? '';
}

/**
 * From the root's object down.
 * @param {Heap} heap
 * @param {import('./data.js').RootPath} path
 * @returns {Step[]}
 */
export function stepsOf({names, steps}, {last}) {
  const found = [];
  for (let index = last; index !== null; index = steps[index][0]) {
    const [, name, count, field, repeats] = steps[index];
    found.push({...names[name], count, field, repeats});
  }
  return found.reverse();
}

/**
 * Groups the steps for display: a group of several is folded. The user's types are never folded, and neither
 * are what they refer to, the leak's holder, and the two ends.
 * @param {Step[]} steps
 * @param {string} [holder]
 */
export function foldSteps(steps, holder) {
  const isLandmark = (/** @type {Step | undefined} */ step) => Boolean(step && (step.own || step.name === holder));
  /** @type {Step[][]} */
  const groups = [];
  let isOpen = false;
  steps.forEach((step, index) => {
    const stays = steps.length <= LONGEST_UNFOLDED || index === 0 || index === steps.length - 1 || isLandmark(step) || isLandmark(steps[index - 1]);
    if (isOpen && !stays) groups[groups.length - 1].push(step);
    else groups.push([step]);
    isOpen = !stays;
  });
  return groups;
}
