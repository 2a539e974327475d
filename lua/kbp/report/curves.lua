-- Line and area charts. A long series is thinned to the highs and lows of a
-- few hundred spans, so that no peak is lost and the page stays small.
local axis = require "kbp.report.axis"
local html = require "kbp.report.html"
local plot = require "kbp.report.plot"

local curves = {}

local SPANS, MARGIN = 400, 0.04

---@class kbp.Curve: kbp.Key
---@field values number[] one per x; the line breaks where one is not finite
---@field low? number[] with `high`, a band round the line
---@field high? number[]

---@class kbp.CurveChart: kbp.Caption
---@field series kbp.Curve[] the first is drawn on top
---@field x? number[] ascending; or else
---@field dates? string[]
---@field x_axis? kbp.AxisOptions
---@field y_axis? kbp.AxisOptions
---@field marks? kbp.Mark[]

---The rows to draw: the two ends, and the low and the high of each span.
---@param values number[]
---@return integer[]
local function thinned(values)
  if #values == 0 then
    return {}
  end
  local rows, width = { 1 }, math.ceil(#values / SPANS)
  for first = 2, #values, width do
    local low, high = first, first
    for row = first + 1, math.min(first + width - 1, #values) do
      low = values[row] < values[low] and row or low
      high = values[row] > values[high] and row or high
    end
    rows[#rows + 1] = math.min(low, high)
    rows[#rows + 1] = low ~= high and math.max(low, high) or nil
  end
  rows[#rows + 1] = rows[#rows] < #values and #values or nil
  return rows
end

---@class kbp.Canvas
---@field x kbp.Axis
---@field y kbp.Axis
---@field at fun(row: integer): number the x of a row

---The points of a series, in unbroken runs.
---@param canvas kbp.Canvas
---@param values number[]
---@return string[][]
local function runs_of(canvas, values)
  local runs, run = {}, nil
  for _, row in ipairs(thinned(values)) do
    local up = canvas.y.place(values[row])
    if up - up ~= 0 then
      run = nil
    else
      if not run then
        run = {}
        runs[#runs + 1] = run
      end
      run[#run + 1] = plot.point(canvas.x.place(canvas.at(row)), up)
    end
  end
  return runs
end

---@param canvas kbp.Canvas
---@param values number[]
---@return string
local function line_path(canvas, values)
  local pieces = {}
  for i, run in ipairs(runs_of(canvas, values)) do
    pieces[i] = "M" .. table.concat(run, " ") .. (#run == 1 and "h1" or "")
  end
  return table.concat(pieces)
end

---Out along `high`, and back along `low`.
---@param canvas kbp.Canvas
---@param low number[]
---@param high number[]
---@return string
local function band_path(canvas, low, high)
  local out, back = {}, {}
  for i, run in ipairs(runs_of(canvas, high)) do
    out[i] = table.concat(run, " ")
  end
  for _, run in ipairs(runs_of(canvas, low)) do
    table.move(run, 1, #run, #back + 1, back)
  end
  for i = #back, 1, -1 do
    out[#out + 1] = back[i]
  end
  return #out > 0 and "M" .. table.concat(out, " ") .. "Z" or ""
end

---@param canvas kbp.Canvas
---@param series kbp.Curve[]
---@return kbp.Markup[]
local function shapes(canvas, series)
  local drawn = {}
  for i = #series, 1, -1 do
    local curve, ink = series[i], plot.ink(series[i], i)
    drawn[#drawn + 1] = curve.high
      and html.path {
        class = "band " .. ink,
        d = band_path(canvas, curve.low, curve.high),
      }
    drawn[#drawn + 1] = html.path {
      class = (i == 1 and "line first " or "line ") .. ink,
      d = line_path(canvas, curve.values),
    }
  end
  return drawn
end

---The values of every series, at the rows where the first one is drawn.
---@param canvas kbp.Canvas
---@param series kbp.Curve[]
---@return string[][]
local function readings(canvas, series)
  local all = {}
  for _, row in ipairs(thinned(series[1].values)) do
    local x = canvas.at(row)
    local reading = plot.reading(canvas.x.place(x), canvas.x.show(x))
    for i, curve in ipairs(series) do
      reading[i + 2] = canvas.y.show(curve.values[row] or (0 / 0))
    end
    all[#all + 1] = reading
  end
  return all
end

---@param options kbp.CurveChart
---@param series kbp.Curve[]
---@return kbp.Markup
local function draw(options, series)
  local heights = { plot.marks_on(options, "y") }
  for _, curve in ipairs(series) do
    heights[#heights + 1] = curve.values
    heights[#heights + 1] = curve.low
    heights[#heights + 1] = curve.high
  end
  local canvas = {
    x = options.dates and axis.dates(options.dates)
      or axis.numbers({ options.x }, options.x_axis),
    y = axis.numbers(heights, options.y_axis, MARGIN),
    at = function(row)
      return options.dates and row or options.x[row]
    end,
  }
  return plot.draw(options, {
    x = canvas.x,
    y = canvas.y,
    legend = plot.legend(series),
    shapes = shapes(canvas, series),
    readings = readings(canvas, series),
  })
end

---@param options kbp.CurveChart
---@return kbp.Markup
function curves.line(options)
  return draw(options, options.series)
end

---As a line chart, with the first series filled to zero.
---@param options kbp.CurveChart
---@return kbp.Markup
function curves.area(options)
  local first, zeros = options.series[1], {}
  for row = 1, #first.values do
    zeros[row] = 0
  end
  local series = table.move(options.series, 1, #options.series, 1, {})
  series[1] = setmetatable(
    { low = zeros, high = first.values },
    { __index = first }
  )
  return draw(options, series)
end

return curves
