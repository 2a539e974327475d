-- kbp.read_prices, and the handling of files and options that kbp.roll shares.
local check = require "kbp.check"
local date_forms = require "kbp.data.reader.date_forms"
local file = require "kbp.data.reader.file"
local grammar = require "kbp.data.reader.grammar"
local refusal = require "kbp.data.refusal"
local series = require "kbp.data.series"

local reader = {}

local column = check.either(check.string, check.integer { min = 1 })

local delimiter = check.rule("one punctuation mark, or a tab", function(value)
  return type(value) == "string" and value:find "^[\t!#-/:-@[-`{-~]$"
end)

local encoding = check.rule("the name of an encoding", function(value)
  return type(value) == "string" and value:find "^[A-Za-z0-9_.:-]+$"
end)

---The options that each file can have for itself.
---@type table<string, kbp.Option>
reader.FILE_OPTIONS = {
  column = { check.either(column, check.array(column)) },
  date_column = { column },
  symbol_column = { column },
  date_order = { check.one_of(date_forms.ORDERS) },
  decimal = { check.one_of { ".", "," } },
  delimiter = { delimiter },
  encoding = { encoding },
  utc_offset = { check.number { min = -14, max = 14 } },
}

local ASSETS = { assets = { check.array(check.string) } }

local path = check.rule("a path", function(value)
  return type(value) == "string" and not value:find("\0", 1, true)
end)

---Each file's path and options, from a path or from a list of paths and of
---tables such as { "a.csv", column = "Open" }.
---@param where string
---@param files any
---@param options table for all the files, and checked
---@param schema table<string, kbp.Option> of those that a file can have
---@return { path: string, options: table }[]
local function list_sources(where, files, options, schema)
  check.value(
    where,
    "the files",
    files,
    check.either(path, check.array(check.any))
  )
  local list, sources = type(files) == "table" and files or { files }, {}
  for key in pairs(list) do
    if math.type(key) ~= "integer" then
      local template = "the list of files has the key %s; options come second"
      check.fail(where, template, check.show(key))
    end
  end
  for i, item in ipairs(list) do
    local own = check.merge(type(item) == "table" and item or { item })
    local name = check.value(where, "a file", table.remove(own, 1), path)
    own = check.merge(options, check.options(where, own, schema))
    sources[i] = { path = name, options = own }
  end
  return sources
end

---Keeps the assets that the option names, in its order.
---@param tracks kbp.Track[]
---@param wanted string[]
---@return kbp.Track[]
local function keep_assets(tracks, wanted)
  local names, by_name, kept, is_kept = {}, {}, {}, {}
  for i, track in ipairs(tracks) do
    local lower = grammar.lower(track.name)
    names[i], by_name[track.name] = track.name, track
    by_name[lower] = by_name[lower] or track
  end
  for _, name in ipairs(wanted) do
    local track = by_name[name] or by_name[grammar.lower(name)]
    if not track then
      local hint = check.suggest(name, names)
      refusal.raise("no asset is named %s%s", check.show(name), hint)
    end
    kept[#kept + 1] = not is_kept[track] and track or nil
    is_kept[track] = true
  end
  return kept
end

---Adds its file to the name of each asset that shares its name with another.
---@param tracks kbp.Track[]
local function tell_apart(tracks)
  local counts = {}
  for _, track in ipairs(tracks) do
    counts[track.name] = (counts[track.name] or 0) + 1
  end
  for _, track in ipairs(tracks) do
    if counts[track.name] > 1 then
      track.name = ("%s (%s)"):format(track.name, track.clock.path)
    end
  end
end

---@alias kbp.FileReader fun(path: string, options: table): kbp.FileTracks

---@param sources { path: string, options: table }[]
---@param assets? string[]
---@param read_file kbp.FileReader
---@return kbp.Series
local function read_and_join(sources, assets, read_file)
  local tracks, files = {}, {}
  for i, source in ipairs(sources) do
    local found = read_file(source.path, source.options)
    table.move(found.tracks, 1, #found.tracks, #tracks + 1, tracks)
    files[i] = found.reading
  end
  tell_apart(tracks)
  local prices =
    series.of_tracks(assets and keep_assets(tracks, assets) or tracks)
  prices.reading.files = files
  return prices
end

---Reads files with `read_file`, and joins their assets.
---@param where string
---@param files string|table
---@param given? table
---@param schema table<string, kbp.Option>
---@param read_file kbp.FileReader
---@return kbp.Series?
---@return string? message
function reader.read(where, files, given, schema, read_file)
  local options = check.options(where, given, check.merge(schema, ASSETS))
  local sources = list_sources(where, files, options, schema)
  return refusal.catch(read_and_join, sources, options.assets, read_file)
end

---Reads a price file, or joins several on their common dates.
---@param files string|table
---@param options? table
---@return kbp.Series?
---@return string? message
function reader.prices(files, options)
  local where = "kbp.read_prices"
  return reader.read(where, files, options, reader.FILE_OPTIONS, file.read)
end

return reader
