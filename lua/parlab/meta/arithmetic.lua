---@meta

---@class parlab.Array
---@operator add(parlab.Array|number): parlab.Array
---@operator sub(parlab.Array|number): parlab.Array
---@operator mul(parlab.Array|number): parlab.Array
---@operator div(parlab.Array|number): parlab.Array
---@operator idiv(parlab.Array|number): parlab.Array
---@operator mod(parlab.Array|number): parlab.Array
---@operator pow(parlab.Array|number): parlab.Array
---@operator unm: parlab.Array
local Array = {}

---@class parlab.ElementwiseOptions
---@field out? parlab.Array to hold the result; it may be an operand, or have another type
---@field p? integer the threads; default: as many as the work repays

---The sum, as `+` gives it.
---```lua
---local x = pl.array { 1, 2 }
---print(x:add(x)) --> f64 vector of 2 {2, 4}
---```
---@param other parlab.Array|number
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:add(other, options) end

---The difference, as `-` gives it.
---```lua
---local x = pl.array { 1, 2 }
---print(x:subtract(1)) --> f64 vector of 2 {0, 1}
---```
---@param other parlab.Array|number
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:subtract(other, options) end

---The product of each pair of elements, as `*` gives it.
---```lua
---local x = pl.array { 1, 2 }
---print(x:multiply(x)) --> f64 vector of 2 {1, 4}
---```
---@param other parlab.Array|number
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:multiply(other, options) end

---The quotient, as `/` gives it.
---```lua
---local x = pl.array { 1, 2 }
---print(x:divide(2)) --> f64 vector of 2 {0.5, 1}
---```
---@param other parlab.Array|number
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:divide(other, options) end

---The quotient rounded down, as `//` gives it.
---```lua
---local x = pl.array { 1, 2 }
---print(x:floor_divide(2)) --> f64 vector of 2 {0, 1}
---```
---@param other parlab.Array|number
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:floor_divide(other, options) end

---The remainder, as `%` gives it.
---```lua
---local x = pl.array { 1, 2 }
---print(x:modulo(2)) --> f64 vector of 2 {1, 0}
---```
---@param other parlab.Array|number
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:modulo(other, options) end

---The power, as `^` gives it.
---```lua
---local x = pl.array { 1, 2 }
---print(x:power(3)) --> f64 vector of 2 {1, 8}
---```
---@param other parlab.Array|number
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:power(other, options) end

---The smaller of each pair of elements. A NaN gives NaN.
---```lua
---local x = pl.array { 1, 2 }
---print(x:minimum(1.5)) --> f64 vector of 2 {1, 1.5}
---```
---@param other parlab.Array|number
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:minimum(other, options) end

---The larger of each pair of elements. A NaN gives NaN.
---```lua
---local x = pl.array { 1, 2 }
---print(x:maximum(1.5)) --> f64 vector of 2 {1.5, 2}
---```
---@param other parlab.Array|number
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:maximum(other, options) end

---Each element with the other sign, as `-a` gives it.
---```lua
---print(pl.array({ 1, -2 }):negate()) --> f64 vector of 2 {-1, 2}
---```
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:negate(options) end

---The absolute value of each element.
---```lua
---print(pl.array({ 1, -2 }):abs()) --> f64 vector of 2 {1, 2}
---```
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:abs(options) end

---Each element rounded down. Floats stay floats.
---```lua
---print(pl.array({ 1.5, -1.5 }):floor()) --> f64 vector of 2 {1, -2}
---```
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:floor(options) end

---Each element rounded up. Floats stay floats.
---```lua
---print(pl.array({ 1.5, -1.5 }):ceil()) --> f64 vector of 2 {2, -1}
---```
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:ceil(options) end

---The square root of each element.
---```lua
---print(pl.array({ 4, 9 }):sqrt()) --> f64 vector of 2 {2, 3}
---```
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:sqrt(options) end

---e to the power of each element.
---```lua
---print(pl.array({ 0, 1 }):exp()) --> f64 vector of 2 {1, 2.71828}
---```
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:exp(options) end

---The natural logarithm of each element.
---```lua
---print(pl.array({ 1, 2 }):log()) --> f64 vector of 2 {0, 0.693147}
---```
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:log(options) end

---The sine of each element, in radians.
---```lua
---print(pl.array({ 0, 1 }):sin()) --> f64 vector of 2 {0, 0.841471}
---```
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:sin(options) end

---The cosine of each element, in radians.
---```lua
---print(pl.array({ 0, 1 }):cos()) --> f64 vector of 2 {1, 0.540302}
---```
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:cos(options) end

---The tangent of each element, in radians.
---```lua
---print(pl.array({ 0, 1 }):tan()) --> f64 vector of 2 {0, 1.55741}
---```
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:tan(options) end

---The hyperbolic tangent of each element.
---```lua
---print(pl.array({ 0, 1 }):tanh()) --> f64 vector of 2 {0, 0.761594}
---```
---@param options? parlab.ElementwiseOptions
---@return parlab.Array
function Array:tanh(options) end
