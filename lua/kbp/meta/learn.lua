---@meta
-- The C side of models, behind kbp.Model.

---@class kbp.ModelParts
---@field centers kbp.Matrix for least squares, the origin of the inputs
---@field coefficients kbp.Matrix a row per output
---@field targets? kbp.Matrix of an exact model
---@field weights? kbp.Matrix of an exact model
---@field triangle? kbp.Matrix of the others

---The numbers of a fitted model.
---@class kbp.model
local model = {}

---Returns nothing if the kernel matrix is singular.
---@param X kbp.Rows|number[]
---@param Y kbp.Rows|number[]|number
---@param weights? number[]|kbp.Matrix
---@return kbp.model? self
---@return integer rows those that had weight
function model:append(X, Y, weights) end

---@param X kbp.Rows
---@return kbp.Matrix
---@overload fun(self: kbp.model, x: number[]): number[]
function model:predict(X) end

---@return kbp.ModelParts
function model:parts() end

---@return integer inputs
---@return integer outputs
function model:shape() end

function model:close() end

---@class kbp.core
---@field max_magnitude number of an input, a target or a weight
---@field max_model_columns integer
---@field max_folds integer
local core = {}

---Returns nothing if the kernel matrix is singular.
---@param settings table
---@param X kbp.Rows
---@param Y kbp.Rows|number[]
---@param weights? number[]|kbp.Matrix
---@return kbp.model?
---@return integer rows those that had weight
function core.fit_model(settings, X, Y, weights) end

---@param settings table
---@param parts kbp.ModelParts
---@return kbp.model
function core.restore_model(settings, parts) end

---@param settings table
---@param X kbp.Rows
---@param Y kbp.Rows|number[]
---@param weights? number[]|kbp.Matrix
---@param lambdas number[]
---@param folds integer
---@param gap integer
---@return number[] errors one for each lambda; infinite where it is singular
function core.validate_model(settings, X, Y, weights, lambdas, folds, gap) end

---@return string description OpenBLAS's kernel and threads
function core.describe_blas() end
