-- Checks of arguments and option tables, with messages that name the cause.
local core = require "kbp.core"
local text = require "kbp.text"

local check = {}

---@class kbp.Rule
---@field wants string completes "must be ..."
---@field accept fun(value: any): any the value to use, or nil to refuse it

---@class kbp.Option
---@field [1] kbp.Rule
---@field default? any
---@field required? boolean

local LONGEST_SHOWN = 40

---A value as a message shows it.
---@param value any
---@return string
function check.show(value)
  if type(value) == "number" then
    return text.number(value)
  elseif type(value) == "string" then
    if #value > LONGEST_SHOWN then -- and not within a character
      local start = value:sub(1, LONGEST_SHOWN + 1)
      value = start:gsub("[^\x80-\xBF]?[\x80-\xBF]*$", "", 1) .. "..."
    end
    return '"' .. value:gsub("%c", "?") .. '"'
  elseif value == nil or type(value) == "boolean" then
    return tostring(value)
  end
  return "a " .. type(value)
end

---Raises "where: message", with no source position.
---@param where string the public function at fault, such as "kbp.portfolio"
---@param template string
---@param ... any
function check.fail(where, template, ...)
  error(where .. ": " .. text.format(template, ...), 0)
end

---Levenshtein's distance.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local above = {}
  for j = 0, #b do
    above[j] = j
  end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      local change = a:byte(i) == b:byte(j) and 0 or 1
      row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + change)
    end
    above = row
  end
  return above[#b]
end

---The keys of a table, sorted.
---@param map table<string, any>
---@return string[]
function check.keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---The end of a message about an unknown name: the nearest known one.
---@param name any
---@param known string[]
---@return string
function check.suggest(name, known)
  local typed = tostring(name):sub(1, LONGEST_SHOWN):lower()
  local nearest, least = nil, math.huge
  for _, candidate in ipairs(known) do
    local apart = distance(typed, candidate:lower())
    if apart < least then
      nearest, least = candidate, apart
    end
  end
  return nearest and ('; did you mean "%s"?'):format(nearest) or ""
end

---@param wants string
---@param test fun(value: any): any truthy for a value to accept
---@return kbp.Rule
function check.rule(wants, test)
  return {
    wants = wants,
    accept = function(value)
      if test(value) then
        return value
      end
    end,
  }
end

---@param name type
---@param wants string
---@return kbp.Rule
local function of_type(name, wants)
  return check.rule(wants, function(value)
    return type(value) == name
  end)
end

check.boolean = of_type("boolean", "true or false")
check.string = of_type("string", "a string")
check.func = of_type("function", "a function")
check.table = of_type("table", "a table")

---For a value that is checked where it is used.
check.any = check.rule("given", function()
  return true
end)

---@alias kbp.Range { min?: number, max?: number, above?: number }

---@param noun string
---@param range kbp.Range
---@return string
local function describe(noun, range)
  local limits = {}
  for _, limit in ipairs {
    { range.above, "above " },
    { range.min, "at least " },
    { range.max, "at most " },
  } do
    limits[#limits + 1] = limit[1] and limit[2] .. text.number(limit[1])
  end
  if #limits == 0 then
    return noun
  end
  return ("%s (%s)"):format(noun, table.concat(limits, ", "))
end

---A finite number in a range.
---@param range? kbp.Range
---@return kbp.Rule
function check.number(range)
  local limits = range or {}
  return check.rule(describe("a finite number", limits), function(value)
    return type(value) == "number"
      and value > (limits.above or -math.huge)
      and value < math.huge
      and value >= (limits.min or value)
      and value <= (limits.max or value)
  end)
end

---A whole number in a range. 1e6 will do, and becomes an integer.
---@param range? kbp.Range
---@return kbp.Rule
function check.integer(range)
  local number = check.number(range)
  return {
    wants = describe("a whole number", range or {}),
    accept = function(value)
      return number.accept(value) and math.tointeger(value)
    end,
  }
end

check.threads = check.integer { min = 1, max = core.max_threads }

---@param choices any[]
---@return kbp.Rule
function check.one_of(choices)
  local allowed, shown = {}, {}
  for i, choice in ipairs(choices) do
    allowed[choice], shown[i] = true, check.show(choice)
  end
  local wants = (#shown > 1 and "one of " or "") .. table.concat(shown, ", ")
  return check.rule(wants, function(value)
    return allowed[value]
  end)
end

---A value that passes any of the rules.
---@param ... kbp.Rule
---@return kbp.Rule
function check.either(...)
  local rules, wants = { ... }, {}
  for i, rule in ipairs(rules) do
    wants[i] = rule.wants
  end
  return {
    wants = table.concat(wants, ", or "),
    accept = function(value)
      for _, rule in ipairs(rules) do
        local accepted = rule.accept(value)
        if accepted ~= nil then
          return accepted
        end
      end
    end,
  }
end

---An array, not empty, whose items pass a rule. The caller gets a copy.
---@param rule kbp.Rule
---@return kbp.Rule
function check.array(rule)
  return {
    wants = "an array whose items are each " .. rule.wants,
    accept = function(value)
      if type(value) ~= "table" or rawlen(value) == 0 then
        return nil
      end
      local copy = {}
      for i = 1, rawlen(value) do
        copy[i] = rule.accept(value[i])
        if copy[i] == nil then
          return nil
        end
      end
      return copy
    end,
  }
end

---Returns the value as the rule accepts it, or raises.
---@param where string
---@param name string
---@param value any
---@param rule kbp.Rule
---@return any
function check.value(where, name, value, rule)
  local accepted = rule.accept(value)
  if accepted == nil then
    local shown = check.show(value)
    check.fail(where, "%s must be %s, got %s", name, rule.wants, shown)
  end
  return accepted
end

---A fresh table of the fields of several; a later one's win.
---@param ... table
---@return table
function check.merge(...)
  local merged = {}
  for _, fields in ipairs { ... } do
    for name, value in pairs(fields) do
      merged[name] = value
    end
  end
  return merged
end

---Returns a fresh table of checked options, with the defaults filled in.
---@param where string
---@param given? table
---@param schema table<string, kbp.Option>
---@return table
function check.options(where, given, schema)
  given = given == nil and {} or given
  check.value(where, "the options", given, check.table)
  ---@cast given table
  for name in pairs(given) do
    if not schema[name] then
      local hint = check.suggest(name, check.keys(schema))
      check.fail(where, "unknown option %s%s", check.show(name), hint)
    end
  end
  local options = {}
  for name, option in pairs(schema) do
    if given[name] ~= nil then
      options[name] = check.value(where, name, given[name], option[1])
    elseif option.required then
      check.fail(where, "the option %s is required", name)
    else
      options[name] = option.default
    end
  end
  return options
end

return check
