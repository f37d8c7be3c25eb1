// Where a flame graph's frames go, in fractions of its width.

/** @typedef {import('../core/branch.js').Branch} Branch */
/**
 * @typedef {object} Placed
 * @property {Branch} branch
 * @property {number} left
 * @property {number} width
 * @property {{left: number, width: number}} [rest] The children that are too narrow to draw.
 */

export const NARROWEST_FRAME = 2;

/**
 * Adds the children that are wide enough to `row`.
 * @param {Placed} parent
 * @param {number} whole The weight that fills the width.
 * @param {number} narrowest
 * @param {Placed[]} row
 */
function placeChildren(parent, whole, narrowest, row) {
  let [left, restWidth] = [parent.left, 0];
  for (const branch of parent.branch.children) {
    const width = branch.weight / whole;
    if (width >= narrowest) {
      row.push({branch, left, width});
      left += width;
    } else {
      restWidth += width;
    }
  }
  if (restWidth >= narrowest) parent.rest = {left, width: restWidth};
}

/**
 * The frames that are wide enough to see, row by row from the root.
 * @param {Branch} zoomed It fills the width, as do its callers.
 * @param {number} pixels
 */
export function placeFrames(zoomed, pixels) {
  /** @type {Placed[][]} */
  const rows = [];
  for (let branch = /** @type {Branch | null} */ (zoomed); branch; branch = branch.parent) rows.push([{branch, left: 0, width: 1}]);
  rows.reverse();
  for (;;) {
    /** @type {Placed[]} */
    const next = [];
    for (const parent of rows[rows.length - 1]) placeChildren(parent, zoomed.weight, NARROWEST_FRAME / pixels, next);
    if (!next.length) return rows;
    rows.push(next);
  }
}
