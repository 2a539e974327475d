-- Heat maps. Values above zero are blue and those below are orange, and the
-- depth of the colour is their size.
local axis = require "kbp.report.axis"
local format = require "kbp.report.format"
local html = require "kbp.report.html"
local plot = require "kbp.report.plot"
local text = require "kbp.text"

local heat = {}

local SHADES, MOST_COLUMNS, MOST_CELLS = 12, 240, 8000

---@class kbp.HeatMap: kbp.Caption
---@field names string[] one row each
---@field dates string[]
---@field values number[][] an array for each name, with a value for each date
---@field format? kbp.Format

---@class kbp.DensityChart: kbp.Caption
---@field x number[] the centres of the cells, evenly spaced and ascending
---@field y number[]
---@field values number[][] values[j][i] is the density at x[i], y[j]
---@field fit? { intercept: number, slope: number } a line drawn over it
---@field x_axis? kbp.AxisOptions
---@field y_axis? kbp.AxisOptions
---@field marks? kbp.Mark[]

---@param rows number[][]
---@return number size of the value that gets the deepest colour
function heat.deepest(rows)
  local low, high = axis.range(rows)
  return math.max(-low, high)
end

---@param value number
---@param deepest number
---@return integer shade from -SHADES to SHADES
local function shade_of(value, deepest)
  local share = value / deepest
  return share - share == 0 and math.floor(SHADES * share + 0.5) or 0
end

---The style of a table cell, pale enough to be read through.
---@param value number
---@param deepest number
---@return string
function heat.cell_style(value, deepest)
  local shade = shade_of(value, deepest)
  local hue, depth = shade < 0 and "below" or "above", math.abs(shade) / SHADES
  return text.format("background:rgb(var(--%s)/%.2f)", hue, 0.6 * depth)
end

---One path for each shade, in which neighbours of a shade are merged.
---@param rows number[][] from the top
---@param deepest number
---@return kbp.Markup[]
local function cells(rows, deepest)
  local boxes = {}
  for shade = -SHADES, SHADES do
    boxes[shade] = {}
  end
  for j, row in ipairs(rows) do
    local top, bottom, first = 1 - (j - 1) / #rows, 1 - j / #rows, 1
    for i, value in ipairs(row) do
      local shade = shade_of(value, deepest)
      if i == #row or shade ~= shade_of(row[i + 1], deepest) then
        local box = plot.box((first - 1) / #row, bottom, i / #row, top)
        table.insert(boxes[shade], box)
        first = i + 1
      end
    end
  end
  local paths = {}
  for shade = -SHADES, SHADES do
    paths[#paths + 1] = shade ~= 0
      and #boxes[shade] > 0
      and html.path {
        class = shade < 0 and "cells below" or "cells above",
        opacity = text.format("%.2f", math.abs(shade) / SHADES),
        d = table.concat(boxes[shade]),
      }
  end
  return paths
end

---What hovering shows: a row of headings, then a name and values for each row.
---@param headings string[]
---@param names string[]
---@param rows number[][]
---@param show kbp.Format
---@return string[][]
local function readings(headings, names, rows, show)
  local all = { headings }
  for j, row in ipairs(rows) do
    local reading = { (names[j]:gsub("%c", " ")) }
    for i, value in ipairs(row) do
      reading[i + 1] = show(value)
    end
    all[j + 1] = reading
  end
  return all
end

---Averages the dates into few enough columns.
---@param options kbp.HeatMap
---@return string[] headings
---@return number[][] rows
local function pooled(options)
  local dates, headings, rows = options.dates, {}, {}
  local room = math.max(MOST_CELLS // #options.names, 1)
  local columns = math.min(#dates, MOST_COLUMNS, room)
  for i = 1, columns do
    local first, last = (i - 1) * #dates // columns + 1, i * #dates // columns
    headings[i] = first == last and dates[first]
      or ("Mean of %s to %s"):format(dates[first], dates[last])
    for j, values in ipairs(options.values) do
      local sum = 0
      for row = first, last do
        sum = sum + values[row]
      end
      rows[j] = rows[j] or {}
      rows[j][i] = sum / (last - first + 1)
    end
  end
  return headings, rows
end

---@param options kbp.HeatMap
---@return kbp.Markup
function heat.map(options)
  local show = options.format or format.general
  local headings, rows = pooled(options)
  local deepest = heat.deepest(rows)
  return plot.draw(options, {
    x = axis.dates(options.dates),
    y = axis.names(options.names),
    rows = #rows,
    legend = html.p {
      class = "legend",
      show(-deepest),
      html.i { class = "ramp" },
      show(deepest),
    },
    shapes = cells(rows, deepest),
    cells = readings(headings, options.names, rows, show),
  })
end

---An axis to the outer edges of the cells, and the name of each cell.
---@param centres number[]
---@param options? kbp.AxisOptions
---@return kbp.Axis
---@return string[]
local function cell_axis(centres, options)
  local scale =
    axis.numbers({ centres }, options, 0.5 / math.max(#centres - 1, 1))
  local names, label = {}, scale.label and scale.label .. " " or ""
  for i, centre in ipairs(centres) do
    names[i] = label .. scale.show(centre)
  end
  return scale, names
end

---@param items any[]
---@return any[]
local function reversed(items)
  local copy = {}
  for i, item in ipairs(items) do
    copy[#items + 1 - i] = item
  end
  return copy
end

---@param options kbp.DensityChart
---@param x kbp.Axis
---@param y kbp.Axis
---@return kbp.Markup|false
local function fitted_line(options, x, y)
  local fit, ends = options.fit, {}
  if not fit or fit.slope - fit.slope ~= 0 then
    return false
  end
  for i, at in ipairs { options.x[1], options.x[#options.x] } do
    ends[i] = plot.point(x.place(at), y.place(fit.intercept + fit.slope * at))
  end
  return html.path {
    class = "line first ink2 dashed",
    d = "M" .. table.concat(ends, " "),
  }
end

---A joint density. Colour follows its square root, to show the tails.
---@param options kbp.DensityChart
---@return kbp.Markup
function heat.density(options)
  local x, headings = cell_axis(options.x, options.x_axis)
  local y, names = cell_axis(options.y, options.y_axis)
  local rows, roots = reversed(options.values), {}
  for j, row in ipairs(rows) do
    roots[j] = {}
    for i, value in ipairs(row) do
      roots[j][i] = math.sqrt(value)
    end
  end
  local peak, percent = heat.deepest(rows), format.percent(0)
  return plot.draw(options, {
    x = x,
    y = y,
    shapes = { cells(roots, math.sqrt(peak)), fitted_line(options, x, y) },
    cells = readings(headings, reversed(names), rows, function(value)
      return percent(value / peak) .. " of the peak"
    end),
  })
end

return heat
