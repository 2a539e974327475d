---@meta
-- The C engines behind problems and graphs. A route is a string of arcs. A
-- builder that fails returns nil and the name of the fault.

---@class kbp.core.Walks
local Walks = {}

---@param count number
---@param metatable table for each path, which has `rank` and `total`
---@return fun(): kbp.Path?
function Walks:iterator(count, metatable) end

---@param rank integer of a walk already found
---@return string route
function Walks:route(rank) end

---@class kbp.core.Trellis
local Trellis = {}

---@return kbp.core.Walks
function Trellis:walks() end

---@param route string
---@param with_positions boolean
---@return number total
---@return number[] returns
---@return integer[][] positions
function Trellis:describe(route, with_positions) end

---@param positions integer[][]
---@return string? route the one that holds them
function Trellis:follow(positions) end

---@param source number|function a penalty on variance, or a step's utility
---@return kbp.core.Trellis? self
---@return string? fault
function Trellis:with_source(source) end

---@class kbp.core.Graph
local Graph = {}

---@return kbp.core.Walks
function Graph:walks() end

---@param route string
---@return (number|string)[] nodes
---@return integer[] edges
function Graph:describe(route) end

---@class kbp.core.Search
local Search = {}

---@param budget number in paths
---@return boolean done
---@return integer scored
---@return integer count
function Search:step(budget) end

---@return integer winners
---@return integer count
---@return number last_total
---@return integer undefined
function Search:summary() end

---@param place integer
---@return string route
---@return number utility
---@return integer rank
function Search:winner(place) end

function Search:close() end

---Means, and centred sums of squares and products.
---@class kbp.core.Moments
---@field count number
---@field x number
---@field y number
---@field xx number
---@field yy number
---@field xy number

---One utility's scores. Arrays have a value per band of the source utility.
---@class kbp.core.Target
---@field best number[]
---@field unbounded number[] scores of +inf
---@field least number
---@field most number
---@field undefined number
---@field counts kbp.Matrix a row per band, and a column per level of the score
---@field against table<integer, kbp.core.Moments> each earlier target, and 0

---@class kbp.core.Study
---@field [integer] kbp.core.Target
---@field first_total number
---@field band_width number
---@field routes number[] in each band
---@field last_total number[]

---@class kbp.core
local core = {}

---@param prices kbp.Matrix
---@param limits number[][] per asset: least, most, trade, start
---@param charges number[][] per asset: lot, cost, fee, borrow
---@param ... any capital, compound, close, max_gross, allow, joint, most arcs
---@return kbp.core.Trellis? trellis
---@return string? fault
function core.portfolio_trellis(prices, limits, charges, ...) end

---@param stages kbp.Matrix[] each with the rows from, to and reward
---@return kbp.core.Trellis? trellis
---@return string? fault
function core.process_trellis(stages) end

---@param edges table[]
---@param source number|string
---@param target number|string
---@return kbp.core.Graph
function core.graph(edges, source, target) end

---@param trellis kbp.core.Trellis
---@param utility kbp.Utility
---@param k number
---@param keep number
---@param threads integer
---@return kbp.core.Search
function core.search(trellis, utility, k, keep, threads) end

---@param trellis kbp.core.Trellis a joint one
---@param ratio kbp.Utility
---@return string? route nil if no route beats the hurdle
function core.frontier_optimum(trellis, ratio) end

---@param trellis kbp.core.Trellis
---@return string[] routes
function core.frontier_sample(trellis) end

---@param trellis kbp.core.Trellis
---@param utility kbp.Utility
---@param seeds string[]
---@param budget number
---@param seed integer
---@param progress? function
---@return string route
---@return number utility
---@return integer evaluations
function core.anneal(trellis, utility, seeds, budget, seed, progress) end

---@param trellis kbp.core.Trellis
---@param k number
---@param progress? function
---@param ... kbp.Utility
---@return kbp.core.Study
function core.study(trellis, k, progress, ...) end

---Smooths a histogram with a Gaussian kernel, onto a coarser grid.
---@param counts kbp.Matrix|number[][]
---@param down number the bandwidth, in rows
---@param across number and in columns
---@param rows integer
---@param columns integer
---@return kbp.Matrix
function core.density(counts, down, across, rows, columns) end

---@param x number
---@return number
function core.normal_cdf(x) end
