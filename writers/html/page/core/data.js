// The shape of what writers/html/*.c puts in the page. Times are in nanoseconds, shares run from 0 to 1, and
// a `unix_ms` of 0 is not known.

/** @typedef {'ns' | 'bytes' | 'count'} Unit */
/** @typedef {{file: string | null, line: number | null}} Place */

/**
 * @typedef {object} Func
 * @property {string} name
 * @property {string} [display] As it is written in the source, where that differs.
 * @property {string} short_name The display name without namespaces.
 * @property {string} module
 * @property {string} signature
 * @property {string | null} file
 * @property {number | null} line
 * @property {string} category As in `top --by category`: own, package, framework, gc and so on.
 */

/** @typedef {{parents: number[], functions: number[], inlined: number[]}} StoredTree Node 0 is the root, and parents come first. */
/** @typedef {{func: number, self: number, total: number, self_share: number, total_share: number}} FunctionRow */
/** @typedef {{file: string, line: number, func: number, self: number, total: number, share: number, heat: number}} LineHeat */
/** @typedef {LineHeat & {approximate: boolean}} LineRow */

/**
 * @typedef {object} Profile
 * @property {string} metric
 * @property {string} title
 * @property {Unit} unit
 * @property {number} total
 * @property {number} samples
 * @property {boolean} has_ticks
 * @property {number} processors 0 when not known.
 * @property {number} start
 * @property {number} step The length of a bucket.
 * @property {string[]} threads
 * @property {StoredTree} tree
 * @property {number[][]} buckets Each holds triples of node, thread and weight.
 * @property {FunctionRow[]} functions By self weight.
 * @property {LineRow[]} lines
 * @property {{func: number, self: number}[]} unplaced For allocations: what is under none of the user's lines.
 * @property {{name: string, self: number}[]} categories For the first metric, the heaviest first.
 * @property {{name: string, short_name: string, total: number}[]} types What was allocated or thrown.
 * @property {{pruned: number, threads: number, functions: number, types: number, lines: number}} left_out
 *   To keep the page small: the weight of the stacks that lost frames, threads merged, and rows dropped.
 */

/** @typedef {{path: string, text: string | null, note: string | null}} Source */

/**
 * @typedef {object} Capture
 * @property {string} name
 * @property {string} runtime Empty when not known, as are the next two.
 * @property {string} system
 * @property {string} architecture
 * @property {number} process_id
 * @property {number} unix_ms
 * @property {number} duration
 * @property {number} events
 * @property {number} lost_events
 * @property {number} samples
 * @property {boolean} heap_walk
 * @property {boolean} complete
 */

/**
 * @typedef {object} Collection
 * @property {number} time
 * @property {number} generation
 * @property {string} reason
 * @property {number | null} pause
 * @property {number | null} before The heap's size.
 * @property {number | null} after
 */

/**
 * @typedef {object} GcLog
 * @property {{unix_ms: number, duration: number}[]} parts The traces. A collection's time counts them end to end.
 * @property {number} count More than there are `collections` when those were thinned.
 * @property {number} total_pause
 * @property {number} pause_share
 * @property {number} longest_pause
 * @property {Collection[]} collections
 */

/**
 * @typedef {object} Process
 * @property {number} unix_ms
 * @property {{time: number, bytes: number}[]} points Its resident size.
 * @property {number} [threads] At the end.
 * @property {number} [memory_limit] Of its control group.
 * @property {number} [throttled] How long that group's CPU limit held it back.
 */

/** @typedef {{name: string, unix_ms: number, objects: number, bytes: number, complete: boolean}} Snapshot */

/**
 * @typedef {object} RootPath
 * @property {string} root
 * @property {number | null} last Its last step, as an index of the heap's `steps`.
 * @property {number} objects
 * @property {number} bytes
 * @property {boolean} grew
 */

/**
 * @typedef {object} HeapType
 * @property {string} name
 * @property {string} short_name
 * @property {string | null} file
 * @property {number | null} line
 * @property {number} count
 * @property {number} bytes
 * @property {number} retained_bytes
 * @property {RootPath[]} paths The one that grew, then the largest others.
 * @property {number} path_count
 */

/**
 * @typedef {object} Suspect
 * @property {number} type An index of the heap's `types`.
 * @property {'low' | 'medium' | 'high'} confidence
 * @property {string | null} badge
 * @property {number} count_delta From the first snapshot to the last.
 * @property {number} bytes_delta
 * @property {number[]} bytes In each snapshot.
 * @property {string} root
 * @property {{name: string, short_name: string} & Place} [owner] For an array or a framework type, the type that holds it.
 * @property {Place[]} allocated_at Where samples saw the type allocated, the heaviest first.
 */

/**
 * @typedef {object} Leak
 * @property {string} title Its holder and field.
 * @property {string} holder The holder's type.
 * @property {string} sentence
 * @property {Suspect['confidence']} confidence
 * @property {string | null} badge
 * @property {number} bytes_per_snapshot
 * @property {number[]} bytes In each snapshot.
 * @property {number[]} types What it is made of, the largest first.
 * @property {RootPath} path To the first of them.
 * @property {Place[]} allocated_at
 * @property {string | null} subscribers For an event, by class.
 * @property {string[]} also_held_by Holders that must let go too.
 * @property {string | null} file
 * @property {number | null} line
 */

/**
 * @typedef {object} Heap
 * @property {Snapshot[]} snapshots
 * @property {string} verdict
 * @property {Leak[]} leaks
 * @property {string | null} unmanaged What grew outside the managed heap.
 * @property {boolean} is_unmanaged_leak
 * @property {string | null} free_space Set when much of the heap is gaps.
 * @property {{type: number, root: string, retained_bytes: number}[]} accumulations With one snapshot, where a leak would collect.
 * @property {Suspect[]} suspects
 * @property {number} suspect_count
 * @property {string} shown The snapshot that `types`, their paths and retained bytes describe.
 * @property {boolean} complete Of that snapshot.
 * @property {boolean} estimated It was sampled.
 * @property {HeapType[]} types
 * @property {number} type_count
 * @property {{name: string, short_name: string, own: boolean}[]} names Of the types on paths.
 * @property {[previous: number | null, name: number, count: number | null, field: string | null, repeats: boolean][]} steps
 *   Paths that begin alike share these.
 */

/**
 * @typedef {object} Change
 * @property {number} base
 * @property {number} new
 * @property {number | null} change A fraction; null for growth from nothing.
 * @property {number | null} low
 * @property {number | null} high
 * @property {string} shown_change
 * @property {string} shown_interval
 * @property {number} cost
 * @property {boolean} relative The change of the rest of the program has been taken out of `new`.
 * @property {'regressed' | 'improved' | 'unchanged' | 'inconclusive'} verdict
 */

/** @typedef {{name: string, short_name?: string, base_name: string | null, func?: number, small: boolean} & Place & Change} ChangedRow */
/** @typedef {{name: string, unit: Unit} & Change} FurtherTotal */

/**
 * @typedef {object} Comparison
 * @property {string} title
 * @property {Unit} unit
 * @property {string} noun What a row is.
 * @property {'none' | 'time' | 'share' | 'work'} normalization
 * @property {number} threshold
 * @property {number} confidence
 * @property {number} drift
 * @property {Change['verdict']} verdict
 * @property {string} summary
 * @property {string | null} advice
 * @property {string | null} speed_adjustment
 * @property {{name: string, recordings: number}[]} sides
 * @property {Change} whole
 * @property {{name: string, kind: 'function' | 'call' | 'module', title: string, unit: Unit, func?: number} & Place & Change} [culprit]
 * @property {FurtherTotal[]} totals They count towards the verdict.
 * @property {FurtherTotal[]} apart They do not.
 * @property {ChangedRow[]} calls Functions with all that they call.
 * @property {ChangedRow[]} rows
 * @property {number} row_count
 * @property {{tree: StoredTree, base: number[], new: number[], pruned_share: number}} [flame] Self amounts per node.
 */

/**
 * @typedef {object} Finding
 * @property {string} code
 * @property {'problem' | 'note'} severity
 * @property {string} message It names the place as "File.cs:12".
 * @property {string | null} advice
 * @property {Metric | null} metric The profile that shows the evidence. Without one, the memory view does.
 * @property {string | null} leak The title of a leak.
 * @property {string | null} file
 * @property {number | null} line
 */

/**
 * A comparison's page has only the first four and `comparison`.
 * @typedef {object} Sections
 * @property {Finding[]} findings The most important first.
 * @property {string} version
 * @property {string} title
 * @property {{code: string, message: string}[]} warnings
 * @property {Func[]} functions
 * @property {Comparison} [comparison]
 * @property {string} options
 * @property {string} first_metric
 * @property {string[]} metrics Those that have a profile.
 * @property {string[]} filtered_out The metrics that were recorded, and of which the options leave nothing.
 * @property {Capture[]} captures
 * @property {Source[]} sources
 * @property {GcLog} [gc]
 * @property {Process} [process]
 * @property {Heap} [heap]
 * @property {import('../views/requests.js').Requests} [requests]
 */

/** @typedef {'cpu' | 'wall' | 'alloc' | 'exceptions' | 'contention' | 'retained'} Metric */
/** @typedef {Sections & Partial<Record<Metric, Profile>>} Report */

/** Stands for frames that were left out to keep the page small. */
export const PRUNED_FRAME = '[pruned]';

/** @param {Func} func */
export function isOwn(func) {
  return func.category === 'own';
}

/**
 * The lines with weight of their own, the heaviest first.
 * @param {Profile} profile
 */
export function linesBySelf(profile) {
  return profile.lines.filter((row) => row.self > 0).sort((a, b) => b.self - a.self);
}

/** @param {Heap} heap */
export function wholeSnapshots(heap) {
  return heap.snapshots.filter((snapshot) => snapshot.complete).length;
}

/**
 * The page leaves out a function's empty members, and may give its short name as the length of its name's end.
 * @param {Omit<Func, 'short_name'> & {short_name: string | number}} stored
 * @returns {Func}
 */
function wholeFunction({name, display, short_name: short, module = '', signature = '', file = null, line = null, category}) {
  const full = display ?? name;
  return {name, display, short_name: typeof short === 'number' ? full.slice(full.length - short) : short, module, signature, file, line, category};
}

/**
 * @param {string} json
 * @returns {Report}
 */
export function parseReport(json) {
  const report = JSON.parse(json);
  return {...report, functions: report.functions.map(wholeFunction)};
}

/**
 * @param {Report} report
 * @param {string} metric
 */
export function profileOf(report, metric) {
  return report[/** @type {Metric} */ (metric)];
}
