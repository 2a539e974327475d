-- The charts of a report. Each takes a table of options, with a `title` and a
-- `note`, and gives markup for a page.
local axis = require "kbp.report.axis"
local curves = require "kbp.report.curves"
local format = require "kbp.report.format"
local heat = require "kbp.report.heat"
local html = require "kbp.report.html"
local plot = require "kbp.report.plot"

local chart = {
  line = curves.line,
  area = curves.area,
  heatmap = heat.map,
  density = heat.density,
}

local BINS = 60

---@class kbp.Histogram: kbp.Caption
---@field values number[] the sample
---@field tail? number values from here up get a second colour
---@field x_axis? kbp.AxisOptions
---@field marks? kbp.Mark[]

---The shares of a sample in each bin, below the tail and in it.
---@param options kbp.Histogram
---@param low number
---@param width number
---@return number[] body
---@return number[] whole
local function binned(options, low, width)
  local body, whole, share = {}, {}, 1 / #options.values
  for bin = 1, BINS do
    body[bin], whole[bin] = 0, 0
  end
  for _, value in ipairs(options.values) do
    if value - value == 0 then
      local bin = math.min(math.floor((value - low) / width) + 1, BINS)
      whole[bin] = whole[bin] + share
      body[bin] = body[bin]
        + (value < (options.tail or math.huge) and share or 0)
    end
  end
  return body, whole
end

---@param options kbp.Histogram
---@return kbp.Markup
function chart.histogram(options)
  local low, high = axis.range { options.values }
  local width = (high > low and high - low or math.abs(low) + 1) / BINS
  local body, whole = binned(options, low, width)
  local extent = { { low, low + BINS * width }, plot.marks_on(options, "x") }
  local x = axis.numbers(extent, options.x_axis, 0.01)
  local y = axis.numbers({ whole, { 0 } }, { percent = true }, 0.1)
  local bars, tails, readings = {}, {}, {}
  for bin = 1, BINS do
    local from, to = low + (bin - 1) * width, low + bin * width
    local left, right = x.place(from + 0.1 * width), x.place(to)
    bars[bin] = plot.box(left, 0, right, y.place(body[bin]))
    tails[bin] = plot.box(left, y.place(body[bin]), right, y.place(whole[bin]))
    readings[bin] =
      plot.reading((left + right) / 2, x.show(from) .. " to " .. x.show(to))
    readings[bin][3] = y.show(whole[bin])
  end
  return plot.draw(options, {
    x = x,
    y = y,
    readings = readings,
    shapes = {
      html.path { class = "bars ink1", d = table.concat(bars) },
      html.path { class = "bars ink2", d = table.concat(tails) },
    },
  })
end

---@class kbp.Interval: kbp.Key
---@field value number
---@field low number
---@field high number

---@class kbp.IntervalChart: kbp.Caption
---@field rows kbp.Interval[]
---@field x_axis? kbp.AxisOptions

---Estimates with their intervals, one above another, against zero.
---@param options kbp.IntervalChart
---@return kbp.Markup
function chart.intervals(options)
  local names, extent = {}, { { 0 } }
  for i, row in ipairs(options.rows) do
    names[i], extent[i + 1] = row.name, { row.low, row.value, row.high }
  end
  local x, y = axis.numbers(extent, options.x_axis, 0.04), axis.names(names)
  local function across(value)
    return math.max(0, math.min(x.place(value), 1))
  end
  local function segment(class, left, bottom, right, top)
    local ends = plot.point(across(left), bottom) .. " "
    return html.path {
      class = class,
      d = "M" .. ends .. plot.point(across(right), top),
    }
  end
  local shapes = {}
  local cells = { { options.title or "" } }
  for i, row in ipairs(options.rows) do
    local ink, up = plot.ink(row, i), y.place(i)
    shapes[i] = {
      segment("range " .. ink, row.low, up, row.high, up),
      segment("dot " .. ink, row.value, up, row.value, up),
    }
    local shown = ("%s (%s to %s)"):format(
      x.show(row.value),
      x.show(row.low),
      x.show(row.high)
    )
    cells[i + 1] = { (row.name:gsub("%c", " ")), shown }
  end
  return plot.draw(options, {
    x = x,
    y = y,
    rows = #names,
    shapes = { segment("zero", 0, 0, 0, 1), shapes },
    cells = cells,
  })
end

---@class kbp.TableRow
---@field [integer] string|number|false|nil a cell with neither stays empty
---@field format? kbp.Format for this row's numbers

---@class kbp.TableChart: kbp.Caption
---@field columns string[]
---@field rows kbp.TableRow[] each starts with its heading
---@field format? kbp.Format
---@field shaded? integer this many columns of numbers are coloured by value

---@param options kbp.TableChart
---@return number
local function deepest_shaded(options)
  local numbers = {}
  for _, row in ipairs(options.rows) do
    for column = 2, (options.shaded or 0) + 1 do
      local cell = row[column]
      numbers[#numbers + 1] = type(cell) == "number" and cell or nil
    end
  end
  return heat.deepest { numbers }
end

---@param options kbp.TableChart
---@param row kbp.TableRow
---@param deepest number
---@return kbp.Markup
local function table_row(options, row, deepest)
  local show = row.format or options.format or format.general
  local cells = { html.th { scope = "row", row[1] } }
  for column = 2, #options.columns do
    local cell = row[column]
    if type(cell) == "number" then
      local shaded = column <= (options.shaded or 0) + 1
      cells[column] = html.td {
        style = shaded and heat.cell_style(cell, deepest),
        show(cell),
      }
    else
      cells[column] = html.td { cell }
    end
  end
  return html.tr(cells)
end

---@param options kbp.TableChart
---@return kbp.Markup
function chart.table(options)
  local headings, rows, deepest = {}, {}, deepest_shaded(options)
  for i, column in ipairs(options.columns) do
    headings[i] = html.th { scope = "col", column }
  end
  for i, row in ipairs(options.rows) do
    rows[i] = table_row(options, row, deepest)
  end
  local whole = html.table {
    class = options.shaded and "shaded",
    html.thead { html.tr(headings) },
    html.tbody(rows),
  }
  return plot.figure(options, html.div { class = "scrolls", whole })
end

return chart
