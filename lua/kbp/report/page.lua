-- One HTML page that needs no other file and no network.
local check = require "kbp.check"
local files = require "kbp.files"
local format = require "kbp.report.format"
local html = require "kbp.report.html"
local kbp = require "kbp"

local page = {}

local MOST_LISTED = 5
local POLICY = "default-src 'none'; style-src 'unsafe-inline'; "
  .. "script-src 'unsafe-inline'"

---@class kbp.Page
---@field title string
---@field subtitle? string
---@field [integer] kbp.Markup|false what it holds, in order

---@param title string
---@param content (kbp.Markup|string|false)[] a string is a paragraph
---@return kbp.Markup
function page.section(title, content)
  local items = {}
  for i, item in ipairs(content) do
    items[i] = type(item) == "string" and html.p { item } or item
  end
  return html.section { html.h2 { title }, items }
end

---Charts side by side, or one under another on a narrow screen.
---@param charts (kbp.Markup|false)[]
---@return kbp.Markup
function page.columns(charts)
  return html.div { class = "columns", charts }
end

---The figures that a reader should see first.
---@param tiles { label: string, value: string|number, note: string? }[]
---@param verdict? string what they mean, in a sentence
---@return kbp.Markup
function page.headline(tiles, verdict)
  local list = { class = "headline" }
  for i, tile in ipairs(tiles) do
    local value = tile.value
    list[i] = html.div {
      html.dt { tile.label },
      html.dd { type(value) == "number" and format.general(value) or value },
      tile.note and html.dd { class = "note", tile.note } or false,
    }
  end
  return html.div { html.dl(list), verdict and html.p { verdict } or false }
end

---Names for a title: all of a few, or the first of many.
---@param names string[]
---@return string
function page.listed(names)
  if #names <= MOST_LISTED then
    return table.concat(names, ", ")
  end
  local first = table.concat(names, ", ", 1, MOST_LISTED - 1)
  return ("%s and %d more"):format(first, #names - MOST_LISTED + 1)
end

---@param code string
---@return kbp.Markup
function page.code(code)
  return html.pre { html.code { code } }
end

---@param contents kbp.Page
---@return string
function page.render(contents)
  local head = html.head {
    html.meta { charset = "utf-8" },
    html.meta { ["http-equiv"] = "Content-Security-Policy", content = POLICY },
    html.meta { name = "viewport", content = "width=device-width" },
    html.title { contents.title },
    html.style { { markup = require "kbp.report.style" } },
  }
  local body = html.body {
    html.header { html.h1 { contents.title }, html.p { contents.subtitle } },
    html.main { table.unpack(contents) },
    html.footer { "Made by kbp " .. kbp.version },
    html.script { { markup = require "kbp.report.hover" } },
  }
  return "<!doctype html>\n"
    .. html.html({ lang = "en", head, body }).markup
    .. "\n"
end

---Writes the page, and any files that go beside it, into a folder.
---@param folder string made if need be
---@param name string such as "report.html"
---@param contents kbp.Page
---@param beside? table<string, string> contents by file name
---@return string? path of the page
---@return string? message
function page.write(folder, name, contents, beside)
  check.value("writing a report", "the folder", folder, files.path)
  local markup = page.render(contents)
  local done, message = files.make_folder(folder)
  for _, file in ipairs(check.keys(beside or {})) do
    if done and beside then
      done, message = files.write(folder .. "/" .. file, beside[file])
    end
  end
  if done then
    done, message = files.write(folder .. "/" .. name, markup)
  end
  return done and folder .. "/" .. name, message
end

return page
