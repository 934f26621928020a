---@meta
-- Argument checks. `fn` is the function as the user knows it, such as "pl.measure".

---@class parlab.core.check
local check = {}

---@alias parlab.Domain
---| "finite"
---| "positive"
---| "non_negative"
---| "fraction" # 0 to 1
---| "efficiency" # above 0, up to 1
---| "positive_or_huge"

---@alias parlab.CountDomain "count"|"count_from_0"|"count_from_2"|"count_or_huge"

---Returns the number; a count as a Lua integer.
---@param fn string
---@param name string
---@param value any
---@param domain parlab.Domain
---@return number
---@overload fun(fn: string, name: string, value: any, domain: parlab.CountDomain): integer
function check.number(fn, name, value, domain) end

---Nil counts as false.
---@param fn string
---@param name string
---@param value any
---@return boolean
function check.flag(fn, name, value) end

---@param fn string
---@param name string
---@param value any
---@return string
function check.string(fn, name, value) end

---@param fn string
---@param name string
---@param value any
---@param choices string[]
---@return string
function check.choice(fn, name, value, choices) end

---Refuses unknown keys. Returns the options, or an empty table for nil.
---@param fn string
---@param options any
---@param known string[]
---@return table
function check.options(fn, options, known) end

---Raises "FN: NAME must be EXPECTED, got VALUE".
---@param fn string
---@param name string
---@param value any
---@param expected string
---@return any never
function check.expected(fn, name, value, expected) end

---Raises "FN: MESSAGE".
---@param fn string
---@param message string
---@return any never
function check.fail(fn, message) end

---The known word that a misspelt one may stand for.
---@param word string
---@param known string[]
---@return string?
function check.nearest(word, known) end

---The parts of the error that was raised last, for base/errors.lua.
---@return parlab.Error?
function check.latest_error() end

---@param problem? parlab.Error
function check.set_latest_error(problem) end

---A message handler. It makes an error that a hook raised the latest one, as an interrupt.
---@param value any
---@return any value
function check.note_interrupt(value) end
