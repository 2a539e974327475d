-- Regression models: kbp.krr and kbp.linear.
local check = require "kbp.check"
local core = require "kbp.core"
local saved = require "kbp.saved"
local settings = require "kbp.learn.settings"
local tune = require "kbp.learn.tune"

local learn = {}

---@alias kbp.Rows kbp.Matrix|number[][]

---@class kbp.FitOptions
---@field weights? number[]|kbp.Matrix one per row

---@class kbp.Model
---@field kind "krr"|"linear"
---@field options table as given, with the defaults filled in
---@field rows? integer the rows learned from, once fitted
---@field inputs? integer
---@field outputs? integer
---@field package fitted? kbp.model
---@field package used? table the settings of `fitted`
local Model = { __name = "kbp.Model" }
Model.__index = Model

local FIT = { weights = { check.any } }

local SINGULAR = "the kernel matrix is singular or indefinite: with repeated "
  .. "or very close rows raise lambda; a Lua kernel must be positive definite"

---@param kind "krr"|"linear"
---@param options? table
---@return kbp.Model
local function new(kind, options)
  return setmetatable({ kind = kind, options = settings[kind](options) }, Model)
end

---Kernel ridge regression.
---@param options? kbp.KrrOptions
---@return kbp.Model
function learn.krr(options)
  return new("krr", options)
end

---Least squares.
---@param options? kbp.LinearOptions
---@return kbp.Model
function learn.linear(options)
  return new("linear", options)
end

---Whether a value was made by kbp.krr or kbp.linear.
---@param value any
---@return boolean
function learn.is(value)
  return getmetatable(value) == Model
end

---@param self any
---@param method string
local function check_self(self, method)
  if getmetatable(self) ~= Model then
    check.fail(method, "call it on a model, as model:%s(...)", method)
  end
end

---@param self kbp.Model
---@param method string
---@return kbp.model
local function fitted_of(self, method)
  check_self(self, method)
  return self.fitted or error(method .. ": the model is not fitted", 0)
end

---@param self kbp.Model
---@param fitted kbp.model
---@param used table
---@param rows integer
---@return kbp.Model
local function adopt(self, fitted, used, rows)
  self.fitted, self.used, self.rows = fitted, used, rows
  self.inputs, self.outputs = fitted:shape()
  return self
end

---The settings for a fit, and its inputs as a matrix.
---@param self kbp.Model
---@param X kbp.Rows
---@return table
---@return kbp.Matrix
local function prepare(self, X)
  local inputs = core.matrix(X, "X")
  return settings.resolve(settings[self.kind](self.options), inputs.cols),
    inputs
end

---Learns from these rows alone. After a failure the model is as it was.
---@param X kbp.Rows
---@param Y kbp.Rows|number[]
---@param options? kbp.FitOptions
---@return kbp.Model? self nil if the kernel matrix is singular
---@return string? message
function Model:fit(X, Y, options)
  check_self(self, "fit")
  local weights = check.options("fit", options, FIT).weights
  local used, inputs = prepare(self, X)
  local fitted, rows = core.fit_model(used, inputs, Y, weights)
  if not fitted then
    return nil, "fit: " .. SINGULAR
  end
  return adopt(self, fitted, used, rows)
end

---Chooses sigma and lambda by validation on later rows, makes them the model's
---options, and fits it to all the rows.
---@param X kbp.Rows in order of time
---@param Y kbp.Rows|number[]
---@param options? kbp.TuneOptions
---@return kbp.Model? self nil if every kernel matrix is singular
---@return kbp.Validation|string tuning or the message
function Model:tune(X, Y, options)
  check_self(self, "tune")
  local used, inputs = prepare(self, X)
  local found = tune.search(used, inputs, Y, options)
  local best = self:clone { sigma = found.sigma, lambda = found.lambda }
  local weights = options and options.weights
  if not (found.lambda and best:fit(inputs, Y, { weights = weights })) then
    return nil, "tune: " .. SINGULAR
  end
  self.options = best.options
  return adopt(self, best.fitted, best.used, best.rows), found
end

---Learns from more rows, or from one flat row; or after a failure, from none.
---@param X kbp.Rows|number[]
---@param Y kbp.Rows|number[]|number
---@param options? kbp.FitOptions
---@return kbp.Model? self nil if the kernel matrix is singular
---@return string? message
function Model:append(X, Y, options)
  local fitted = fitted_of(self, "append")
  local weights = options ~= nil
      and check.options("append", options, FIT).weights
    or nil
  local done, rows = fitted:append(X, Y, weights)
  if not done then
    return nil, "append: " .. SINGULAR
  end
  self.rows = self.rows + rows
  return self
end

---A row of outputs for each row of inputs.
---@param X kbp.Rows
---@return kbp.Matrix
---@overload fun(self: kbp.Model, x: number[]): number[]
function Model:predict(X)
  return fitted_of(self, "predict"):predict(X)
end

---@class kbp.ModelParameters
---@field coefficients kbp.Matrix a row per output
---@field centers? kbp.Matrix of kernel ridge: a row per coefficient
---@field sigma? number of kernel ridge
---@field intercept? number[] of least squares: one per output

---The numbers in the model's formula.
---@return kbp.ModelParameters
function Model:parameters()
  local fitted = fitted_of(self, "parameters")
  local parts = fitted:parts()
  local coefficients = parts.coefficients
  if self.kind == "krr" then
    local sigma = self.used.sigma
    return {
      coefficients = coefficients,
      centers = parts.centers,
      sigma = sigma,
    }
  end
  local slopes, origin = {}, {}
  for i = 1, self.inputs do
    slopes[i], origin[i] = coefficients.cols - self.inputs + i, 0
  end
  return {
    coefficients = coefficients:select(slopes),
    intercept = fitted:predict(origin),
  }
end

---A new model, not yet fitted, with these options but for `changes`.
---@param changes? table
---@return kbp.Model
function Model:clone(changes)
  check_self(self, "clone")
  local given = changes == nil and {} or changes
  given = check.value("clone", "the options", given, check.table)
  return new(self.kind, check.merge(self.options, given))
end

---Frees the fit now, and leaves the model as it was before `fit`.
function Model:close()
  check_self(self, "close")
  if self.fitted then
    self.fitted:close()
  end
  self.fitted, self.used = nil, nil
  self.rows, self.inputs, self.outputs = nil, nil, nil
end

Model.__close = Model.close

---@param self kbp.Model
---@param method string
---@return table
local function state_of(self, method)
  local parts = fitted_of(self, method):parts()
  local is_lua = type(self.used.kernel) == "function"
  return {
    kind = self.kind,
    options = check.merge(self.used, { kernel = is_lua and "lua" or nil }),
    rows = self.rows,
    parts = parts,
  }
end

---The bytes that kbp.loads takes.
---@return string
function Model:dump()
  return saved.dump("model", state_of(self, "dump"))
end

---Writes the file that kbp.load takes.
---@param path string
---@return true? done
---@return string? message
function Model:save(path)
  return saved.write(path, "model", state_of(self, "save"))
end

local STATE = {
  kind = { check.one_of { "krr", "linear" }, required = true },
  options = { check.table, required = true },
  rows = { check.integer { min = 1 }, required = true },
  parts = { check.table, required = true },
}

local LOAD = { kernel = { check.func } }

---The model that a saved state describes.
---@param state any
---@param options { kernel?: function }
---@return kbp.Model
function learn.restore(state, options)
  state = check.options("the model", state, STATE)
  local kernel = check.options("kbp.load", options, LOAD).kernel
  if state.options.kernel == "lua" then
    state.options.kernel = kernel
      or error("it needs its Lua kernel, as the option kernel", 0)
  end
  local model = new(state.kind, state.options)
  if settings.widths[model.options.kernel] and not model.options.sigma then
    error("the model has no sigma", 0)
  end
  local used = check.merge(model.options, {})
  return adopt(model, core.restore_model(used, state.parts), used, state.rows)
end

return learn
