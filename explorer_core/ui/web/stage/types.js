// The stage's types: the data that figures/stage_data.py and ui/cluster/stage_view.py send, and what its parts share.

/** @import { Objective } from "../cost.js" */
/** @import { Shaped } from "../kit.js" */

/**
 * A site starts with its two coordinates in the picture, and ends with what distances are measured from. In a plane
 * those are all of its coordinates; on the globe, three more; on a table, its column's number; in a warped picture, all
 * of its coordinates follow the two.
 * @typedef {number[]} Site
 */

/**
 * `plane` and `units` are two rising lists that say which of the column's values stands at which coordinate.
 * @typedef {{name: string, plane?: Float64Array, units?: Float64Array, curved?: boolean}} Axis
 */

/**
 * What a hover tells. `names` has a line for each point, and `list` is that text once it has been split.
 * @typedef {{rows: Shaped, names: string, list?: string[], columns: string[], values: Shaped, more: string,
 *   find?: string}} About
 */

/**
 * `axes` are the vectors east, north and up at the map's centre.
 * @typedef {{axes: number[][], wholeWorld: boolean}} Projection
 */

/**
 * Outlines have NaN between their lines. The scale bar counts in `unit`.
 * @typedef {Projection & Record<"rim" | "shores" | "borders" | "states", Shaped> & {unit: string, kmPerUnit: number}} MapData
 */

/**
 * @typedef {object} Space
 * @property {string} id
 * @property {boolean} onGlobe Distances are great circles.
 * @property {boolean} byTable Distances are looked up in a table.
 * @property {Shaped} flat What is measured from: the points, rotated so that the picture's coordinates come first; or
 *   their vectors on the globe, in km; or their rows of the table.
 * @property {Shaped | null} xy Their places in the picture, if those are not all of `flat`.
 * @property {string} table Stays while the rows' numbers mean the same.
 * @property {boolean} warped The picture is no projection of `flat`, so it has no cells, and a site is drawn on a point.
 * @property {boolean} glides The points glide into this picture, and out of it.
 * @property {boolean} single One column, spread up and down only for show.
 * @property {boolean} sampled
 * @property {number} weight How many times these points all the rows weigh.
 * @property {Shaped | null} weights
 * @property {MapData | null} map
 * @property {{sites: Shaped, names: string[], marked: boolean} | null} candidates Unmarked if they are the points.
 * @property {Axis[]} axes
 * @property {About} about
 * @property {string} sentence
 * @property {string} cellsSentence Said while cells are drawn.
 * @property {boolean} drawing
 * @property {Shaped} leftOut The table's rows that the user has left out.
 * @property {number} mostSites
 * @property {number} mostDrawn
 */

/**
 * @typedef {object} RunData
 * @property {string} id Changes with any step.
 * @property {string} key Stays while the same run only grows.
 * @property {number} k
 * @property {boolean} onRows
 * @property {number} fixed So many of the first sites exist already.
 * @property {Shaped | null} closable Where the sites stand that exist and may close.
 * @property {string} costName What a cost that is no trip is called, in lower case.
 * @property {boolean} priced Whether sites have costs, which `costs` leave out.
 * @property {boolean} pinnable
 * @property {boolean} paintable Whether a flat copy of the points is the same kind of problem.
 * @property {Shaped | null} moves Under limits on size: the step, point and new label of every change, in order.
 * @property {Shaped | null} offsets Each step's shifts of the cells, if cells describe who goes where under the limits.
 * @property {{name: string, unit: string, factor: number, per: number} | null} trip For places, a cost is shown
 *   as factor × (cost / per)^(1/p).
 * @property {{room: number, byWeight: boolean, known: Record<number, Shaped>} | null} [outliers] How many of the points,
 *   or how much of their weight, may be set aside. For some steps Python says which are.
 * @property {Objective & {site: string}} objective
 * @property {Shaped} sites Those of all steps, one below the other.
 * @property {Shaped} costs
 * @property {("start" | "lloyd" | "search")[]} kinds
 * @property {string} beginning
 * @property {string} ending
 * @property {number[] | null} [focus] The box to open on, if that is not around all the points.
 * @property {boolean} stopped The user stopped it, and only the step that it had reached is kept.
 * @property {boolean} byHand
 * @property {Shaped} [moved] Beside a rival grouping, the points that the two put in different groups.
 * @property {number | null} best The cost of the algorithm's best clustering.
 */

/** @typedef {{name: string, codes: Shaped, levels: string[], colours: string[]}} Category */

/**
 * @typedef {object} StageData
 * @property {Space} space
 * @property {RunData} run
 * @property {string[]} names
 * @property {Category | null} category A column to colour by.
 * @property {Record<string, boolean>} overlays Those that the user has switched on or off.
 * @property {boolean} cellsAgree Whether the points lie in the cells of their own colours.
 * @property {"lesson" | "result" | "presentation"} mode A result opens finished, with the tools folded away.
 */

/**
 * @typedef {object} Points
 * @property {ArrayLike<number>} flat `stride` coordinates for each point.
 * @property {ArrayLike<number>} xy
 * @property {number} n
 * @property {number} stride
 * @property {number} weight
 * @property {boolean} [onGlobe]
 * @property {boolean} [byTable]
 * @property {ArrayLike<number> | null} [weights]
 * @property {MapData | null} [map]
 * @property {{sites: Site[], xy: number[], names: string[], marked: boolean} | null} [candidates]
 * @property {boolean} [sampled]
 * @property {boolean} [single]
 * @property {boolean} [warped]
 * @property {About} [about]
 */

/** @typedef {{labels: Int16Array, squared: Float64Array}} Assignment */

/**
 * What to draw and say at one moment.
 * @typedef {object} Frame
 * @property {Site[]} sites
 * @property {Site[]} [resting] Where sites in mid-glide are going.
 * @property {Int16Array | null} labels
 * @property {Site[][]} trails
 * @property {number[]} changed The points that have just changed cluster.
 * @property {number[]} [strays] The points that go past their nearest site.
 * @property {number[]} [offsets] What each site adds to rᵖ, under limits on size.
 * @property {string} phase
 * @property {string} words
 * @property {number | null} cost
 * @property {boolean} [estimated]
 */

export {};
