---@meta

---@alias parlab.Dtype "f64"|"f32"|"i64"|"i32"|"u8"
---@alias parlab.Shape integer|integer[] n, or {rows, cols}

---A vector or a row-major matrix. `a[i]` counts through all its elements, from 1.
---@class parlab.Array: { [integer]: number }
---@field shape parlab.Shape
---@field dtype parlab.Dtype
---@field contiguous boolean whether its elements lie row by row without gaps, unlike some views'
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

---Some of the elements, without a copy: a range of a vector, or rows and columns of a matrix.
---```lua
---local m = pl.array({ { 1, 2, 3 }, { 4, 5, 6 } }, "i32")
---m:view({ 1, 2 }, { 2, 3 }):fill(0)
---print(m:view(2)) --> i32 vector of 3 {4, 0, 0}
---```
---@param rows? integer[]|integer {first, last}, or one row of a matrix as a vector; default: all
---@param cols? integer[]|integer likewise
---@return parlab.Array
function Array:view(rows, cols) end

---A view of one row of a matrix, as a vector.
---```lua
---print(pl.array({ { 1, 2 }, { 3, 4 } }):row(2)) --> f64 vector of 2 {3, 4}
---```
---@param row integer
---@return parlab.Array
function Array:row(row) end

---A view of one column of a matrix, as a vector.
---```lua
---print(pl.array({ { 1, 2 }, { 3, 4 } }):column(2)) --> f64 vector of 2 {2, 4}
---```
---@param col integer
---@return parlab.Array
function Array:column(col) end

---A view of a matrix's diagonal, as a vector.
---```lua
---local identity = pl.zeros { 3, 3 }
---identity:diagonal():fill(1)
---print(identity:get(2, 2)) --> 1.0
---```
---@return parlab.Array
function Array:diagonal() end

---A view of a matrix with its rows as columns.
---```lua
---print(pl.array({ { 1, 2 }, { 3, 4 } }):transpose():get(1, 2)) --> 3.0
---```
---@return parlab.Array
function Array:transpose() end

---A view of the same elements, in the same order, with another shape.
---```lua
---print(pl.range(1, 6):reshape({ 2, 3 }):get(2, 1)) --> 4
---```
---@param shape parlab.Shape
---@return parlab.Array
function Array:reshape(shape) end

---Whether two arrays share an element.
---```lua
---local m = pl.zeros { 4, 4 }
---print(m:column(1):overlaps(m:column(2))) --> false
---```
---@param other parlab.Array
---@return boolean
function Array:overlaps(other) end

---Sets every element to one value.
---```lua
---print(pl.zeros(3):fill(1.5)) --> f64 vector of 3 {1.5, 1.5, 1.5}
---```
---@param value number
---@return parlab.Array self
function Array:fill(value) end

---Sets the elements to those of a source of the same shape, which may overlap it. If its type
---cannot hold one of them, that is an error, and nothing changes.
---```lua
---local x = pl.range(1, 4)
---x:view({ 2, 4 }):assign(x:view { 1, 3 })
---print(x) --> i64 vector of 4 {1, 1, 2, 3}
---```
---@param source parlab.Array|number[]|number[][]|number
---@return parlab.Array self
function Array:assign(source) end

---The elements' bytes, row by row. `pl.array` makes an array of them again.
---```lua
---print(pl.array("parlab"):view({ 4, 6 }):tostring()) --> lab
---```
---@return string
function Array:tostring() end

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

---An array of these numbers, of these rows, or of the bytes of this string.
---```lua
---print(pl.array({ { 1, 2 }, { 3, 4 } }, "f32"))
---```
---@param values number[]|number[][]|string
---@param dtype? parlab.Dtype default: f64, or u8 for a string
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

---A vector of the numbers from `first` to `last`, as a numeric `for` counts them.
---```lua
---print(pl.range(0, 1, 0.25)) --> f64 vector of 5 {0, 0.25, 0.5, 0.75, 1}
---```
---@param first number
---@param last number
---@param step? number default: 1
---@param dtype? parlab.Dtype default: i64 if first and step are integers, and else f64
---@return parlab.Array
function arrays.range(first, last, step, dtype) end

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
---@param bytes string
---@param position integer of the first element's bytes
function arrays.set_bytes(array, bytes, position) end

---Refuses a table with holes or with other keys.
---@param fn string
---@param name string
---@param list table
---@return integer
function arrays.list_length(fn, name, list) end
