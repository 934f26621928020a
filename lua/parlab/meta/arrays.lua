---@meta

---@alias parlab.Dtype "f64"|"f32"|"i64"|"i32"|"u8"
---@alias parlab.Shape integer|integer[] n, or {rows, cols}

---A vector or a row-major matrix. `a[i]` counts through all its elements, from 1.
---@class parlab.Array: { [integer]: number }
---@field shape parlab.Shape
---@field dtype parlab.Dtype
---@operator len: integer
local Array = {}

---The element of a matrix at this row and column.
---```lua
---print(pl.array({ { 1, 2 }, { 3, 4 } }):get(2, 1)) --> 3.0
---```
---@param row integer
---@param col integer
---@return number
function Array:get(row, col) end

---Changes one element of a matrix. A value that its type cannot hold is an error.
---```lua
---local a = pl.zeros({ 2, 2 }, "i32")
---a:set(2, 1, 7)
---print(a[3]) --> 7
---```
---@param row integer
---@param col integer
---@param value number
function Array:set(row, col, value) end

---A new array with the same shape and values.
---```lua
---print(pl.array({ 1, 2, 3 }):copy("u8").dtype) --> u8
---```
---@param dtype? parlab.Dtype to convert to; a value that it cannot hold is an error
---@return parlab.Array
function Array:copy(dtype) end

---The elements as a Lua list, or a matrix as a list of rows.
---```lua
---print(table.concat(pl.array({ 1, 2, 3 }, "i64"):totable(), "+")) --> 1+2+3
---```
---@return number[]|number[][]
function Array:totable() end

---Writes a NumPy .npy file or a PGM image.
---```lua
---assert(pl.random({ 4, 4 }):save("matrix.npy"))
---```
---@param path string that ends in .npy or .pgm
---@return true? saved
---@return string? message
function Array:save(path) end

---@class parlab.core.arrays
---@field methods table<string, function> of all arrays; those written in Lua are added here
local arrays = {}

---As `array`, for the argument `name` of the function `fn`.
---@param values any
---@param fn string
---@param name string
---@return parlab.Array
function arrays.array_for(values, fn, name) end

---As `zeros`, for the function `fn`.
---@param shape integer|integer[]
---@param fn string
---@return parlab.Array
function arrays.zeros_for(shape, fn) end

---An array of these numbers, or of these rows.
---```lua
---print(pl.array({ { 1, 2 }, { 3, 4 } }, "f32"))
---```
---@param values number[]|number[][]
---@param dtype? parlab.Dtype default: f64
---@return parlab.Array
function arrays.array(values, dtype) end

---An array of zeros.
---```lua
---print(#pl.zeros { 2, 3 }) --> 6
---```
---@param shape parlab.Shape
---@param dtype? parlab.Dtype default: f64
---@return parlab.Array
function arrays.zeros(shape, dtype) end

---An array of random floats in [0, 1), or of integers over the type's whole range.
---```lua
---print(pl.random({ 1000, 1000 }, "f32", 42))
---```
---@param shape parlab.Shape
---@param dtype? parlab.Dtype default: f64
---@param seed? integer gives the same numbers on every machine; default: another for each call
---@return parlab.Array
function arrays.random(shape, dtype, seed) end

---@param array parlab.Array
---@return string
function arrays.get_bytes(array) end

---@param array parlab.Array
---@param bytes string
---@param position integer of the first element's bytes
function arrays.set_bytes(array, bytes, position) end

---Refuses a table with holes or with other keys.
---@param fn string
---@param name string
---@param list table
---@return integer
function arrays.list_length(fn, name, list) end
