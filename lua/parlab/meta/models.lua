---@meta

---@alias parlab.Estimates { name: string, value: number, error: number? }[]

---@class parlab.FittedCurve
---@field parameters parlab.Estimates
---@field formula string
---@field weak boolean the model describes weak scaling
---@field scatter? number

---@class parlab.FittedSizes
---@field parameters parlab.Estimates
---@field unit_n number
---@field serial_exponent number
---@field overhead_exponent number
---@field shape_name string

---@class parlab.Fit
local Fit = {}

---The time that the fitted model gives on p processors.
---```lua
---local study = pl.study { p = { 1, 2, 4, 8 }, time = { 100, 55, 32.5, 21.3 } }
---print(study:fit({ model = "amdahl" }):time(16))
---```
---@param p integer
---@param n? number for the model "sized"
---@return number
function Fit:time(p, n) end

---@class parlab.core.models
---@field names string[]
local models = {}

---@param timings parlab.Timings
---@param name string
---@return parlab.FittedCurve
function models.fit(timings, name) end

---@param timings { n: number[], p: integer[], time: number[] }
---@return parlab.FittedSizes
function models.fit_sizes(timings) end

---@param name string
---@param weak? boolean as the timings were
---@param p number
---@param ... number the fitted parameters
---@return number
function models.time(name, weak, p, ...) end

---The factor by which a model's overhead grows with p.
---@param name string
---@param p number
---@return number
function models.shape(name, p) end
