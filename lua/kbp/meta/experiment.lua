---@meta
-- The C functions behind controllers and experiments. Rows and columns count
-- from 1.

---@class kbp.core
local core = {}

---Reads only the rows that it needs, none of them after `row`.
---@param prices kbp.Matrix|number[][]
---@param row integer
---@param assets integer
---@param horizons integer[]
---@param where string starts a message about a bad price
---@return number[] returns the log return of each asset, horizon by horizon
function core.trailing_returns(prices, row, assets, horizons, where) end

---Likewise.
---@param prices kbp.Matrix|number[][]
---@param row integer
---@param assets integer
---@param span integer
---@param where string
---@return kbp.Matrix returns of the `span` periods that end at `row`
---@return number volatility their root mean square
function core.recent_returns(prices, row, assets, span, where) end

---The root mean square of what a position would have earned in each row.
---@param returns kbp.Matrix
---@param position number[]
---@return number
function core.risk(returns, position) end

---@param x kbp.Matrix
---@param centred boolean whether the centre is the mean, or else zero
---@return kbp.Matrix moments each column's centre above its scale
function core.moments(x, centred) end

---Each row of `x` gives a row for each row of `layout`, which lists columns.
---@param x kbp.Matrix
---@param layout kbp.Matrix
---@param moments? kbp.Matrix to standardise the result by
---@return kbp.Matrix
function core.gather(x, layout, moments) end

---Adds the numbers of `rows`, which must be finite, to the end of `array`.
---@param array number[]
---@param rows kbp.Matrix|number[][]
---@param name string how a message refers to `rows`
function core.extend(array, rows, name) end

---Starts flat, and holds each row of `positions` for a period, the first one
---from price row `first`.
---@param market kbp.Market
---@param first integer
---@param positions kbp.Matrix
---@return kbp.Matrix ledger excess return, cost, exposure, leverage, turnover
function core.simulate(market, first, positions) end

---A book that starts flat and moves towards a weighted sum of aims.
---@param aims kbp.Matrix a row per model: its positions, period after period
---@param weights number[]
---@param speed number
---@param periods integer
---@param assets integer
---@return kbp.Matrix positions
function core.follow(aims, weights, speed, periods, assets) end
