---@meta
-- The C side of models, behind kbp.Model.

---@class kbp.ModelParts
---@field centers kbp.matrix for least squares, the origin of the inputs
---@field coefficients kbp.matrix a row per output
---@field targets? kbp.matrix of an exact model
---@field weights? kbp.matrix of an exact model
---@field triangle? kbp.matrix of the others

---The numbers of a fitted model.
---@class kbp.model
local model = {}

---Returns nothing if the kernel matrix is singular.
---@param X kbp.Rows|number[]
---@param Y kbp.Rows|number[]|number
---@param weights? number[]|kbp.matrix
---@return kbp.model? self
---@return integer rows those that had weight
function model:append(X, Y, weights) end

---@param X kbp.Rows
---@return kbp.matrix
---@overload fun(self: kbp.model, x: number[]): number[]
function model:predict(X) end

---@return kbp.ModelParts
function model:parts() end

---@return integer inputs
---@return integer outputs
function model:shape() end

function model:close() end
