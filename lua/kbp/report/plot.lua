-- The frame that every chart shares: caption, legend, axes and marks.
-- Shapes are SVG, stretched to the frame; words are HTML, placed by
-- percentages, so that they keep their size on any screen.
local html = require "kbp.report.html"
local text = require "kbp.text"

local plot = {}

---The side of the square in which shapes are drawn.
plot.SIDE = 2000

local COLOURS, LONGEST_LABEL = 7, 16

---@class kbp.Caption
---@field title? string
---@field note? string

---@class kbp.Mark a labelled line across a chart, at `x` or at `y`
---@field x? number
---@field y? number
---@field label string

---@class kbp.Key an entry of a legend
---@field name string
---@field colour? integer which colour of the palette; by default its place
---@field dashed? boolean

---@class kbp.Frame
---@field x kbp.Axis
---@field y kbp.Axis
---@field shapes table markup, in arrays of any depth
---@field legend? kbp.Markup|false
---@field rows? integer a height in rows of text, in place of the usual one
---@field readings? string[][] on hover: a place along x, a heading, values
---@field cells? string[][] on hover: headings, then a name and values a row

---@param fraction number
---@return string
local function percentage(fraction)
  return text.format("%.2f%%", 100 * fraction)
end

---The coordinates of a point, as a path takes them.
---@param across number from 0 at the left to 1
---@param up number from 0 at the bottom to 1
---@return string
function plot.point(across, up)
  local x, y = across * plot.SIDE + 0.5, (1 - up) * plot.SIDE + 0.5
  return math.floor(x) .. " " .. math.floor(y)
end

---The path of a rectangle between two corners.
---@param left number
---@param bottom number
---@param right number
---@param top number
---@return string
function plot.box(left, bottom, right, top)
  return ("M%s %s %s %sZ"):format(
    plot.point(left, bottom),
    plot.point(right, bottom),
    plot.point(right, top),
    plot.point(left, top)
  )
end

---The classes that give a series its colour and its dashes.
---@param key kbp.Key
---@param place integer
---@return string
function plot.ink(key, place)
  local colour = ((key.colour or place) - 1) % COLOURS + 1
  return "ink" .. colour .. (key.dashed and " dashed" or "")
end

---@param keys kbp.Key[]
---@return kbp.Markup
function plot.legend(keys)
  local legend = { class = "legend" }
  for i, key in ipairs(keys) do
    legend[i] = html.li { html.i { class = plot.ink(key, i) }, key.name }
  end
  return html.ul(legend)
end

---@param rows? string[][]
---@return string? tabbed lines, as the page's script reads them
local function tabbed(rows)
  local lines = {}
  for i, row in ipairs(rows or {}) do
    lines[i] = table.concat(row, "\t")
  end
  return rows and table.concat(lines, "\n")
end

---@param scale kbp.Axis
---@param side "left"|"bottom"
---@return kbp.Markup
local function ticks(scale, side)
  local labels = { class = "ticks " .. side }
  for i, tick in ipairs(scale.ticks) do
    local style = side .. ":" .. percentage(scale.place(tick[1]))
    labels[i] = html.span { style = style, tick[2] }
  end
  return html.div(labels)
end

---@param frame kbp.Frame
---@return kbp.Markup[]
local function grid(frame)
  local lines = {}
  for i, tick in ipairs(frame.rows and {} or frame.y.ticks) do
    local up = frame.y.place(tick[1])
    lines[i] = html.path {
      class = tick[1] == 0 and "zero" or "grid",
      d = "M" .. plot.point(0, up) .. " " .. plot.point(1, up),
    }
  end
  return lines
end

---@param frame kbp.Frame
---@param marks? kbp.Mark[]
---@return kbp.Markup[]
local function marked(frame, marks)
  local lines = {}
  for i, mark in ipairs(marks or {}) do
    local at = mark.x and frame.x.place(mark.x) or frame.y.place(mark.y)
    local side = mark.x and "left" or "bottom"
    lines[#lines + 1] = at - at == 0
      and html.div {
        class = "mark " .. side .. (at > 0.7 and " far" or ""),
        style = ("%s:%s;--order:%d"):format(side, percentage(at), i - 1),
        html.span { mark.label },
      }
  end
  return lines
end

---Room for the labels of y, and for the rows of a banded chart.
---@param frame kbp.Frame
---@return string
local function dimensions(frame)
  local widest = 5
  for _, tick in ipairs(frame.y.ticks) do
    widest = math.max(widest, utf8.len(tick[2]) or #tick[2])
  end
  local style = ("--gutter:%dch"):format(math.min(widest, LONGEST_LABEL) + 2)
  if frame.rows then
    return ("%s;height:calc(%d*var(--row))"):format(style, frame.rows)
  end
  return style
end

---@param caption kbp.Caption
---@param body table
---@return kbp.Markup
function plot.figure(caption, body)
  return html.figure {
    html.figcaption {
      caption.title and html.h3 { caption.title } or false,
      caption.note and html.p { caption.note } or false,
    },
    body,
  }
end

---@param options kbp.Caption|{ marks?: kbp.Mark[] }
---@param frame kbp.Frame
---@return kbp.Markup
function plot.draw(options, frame)
  return plot.figure(options, {
    frame.legend or false,
    frame.y.label and html.p { class = "label", frame.y.label } or false,
    html.div {
      class = "plot",
      style = dimensions(frame),
      ["data-readings"] = tabbed(frame.readings),
      ["data-cells"] = tabbed(frame.cells),
      html.svg {
        viewBox = ("0 0 %d %d"):format(plot.SIDE, plot.SIDE),
        preserveAspectRatio = "none",
        role = "img",
        ["aria-label"] = options.title,
        grid(frame),
        frame.shapes,
      },
      ticks(frame.x, "left"),
      ticks(frame.y, "bottom"),
      marked(frame, options.marks),
    },
    frame.x.label and html.p { class = "label under", frame.x.label } or false,
  })
end

---@param options { marks?: kbp.Mark[] }
---@param side "x"|"y"
---@return number[] places that an axis must hold for the marks to be seen
function plot.marks_on(options, side)
  local places = {}
  for _, mark in ipairs(options.marks or {}) do
    places[#places + 1] = mark[side]
  end
  return places
end

---A reading on hover, for kbp.Frame.
---@param across number
---@param heading string
---@return string[] reading to which the values are appended
function plot.reading(across, heading)
  return { text.format("%.4f", across), heading }
end

return plot
