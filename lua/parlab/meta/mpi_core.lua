---@meta parlab.mpi_core
-- The C side of parlab.mpi. `fn` is the function as the user knows it. Every failure raises.

---@class parlab.mpi_core
---@field request_metatable table
local native = {}

---@param fn string
---@return userdata handle
---@return integer rank
---@return integer size
function native.start(fn) end

---@param fn string
---@param world parlab.Communicator
---@param color? integer
---@param key? integer
---@return userdata? handle
---@return integer rank
---@return integer size
function native.split(fn, world, color, key) end

---@param fn string
---@param world parlab.Communicator
function native.free(fn, world) end

---@param handle userdata
---@return boolean
function native.is_freed(handle) end

---@param fn string
---@param world parlab.Communicator
---@param reason string
function native.abort(fn, world, reason) end

---The seconds that this process has spent in MPI so far.
---@return number communication
---@return number waiting
function native.seconds() end

---An internal message is part of a collective, and users' receives do not see it.
---@param fn string
---@param world parlab.Communicator
---@param value any
---@param to integer
---@param tag? integer
---@param is_internal? boolean
function native.send(fn, world, value, to, tag, is_internal) end

---@param fn string
---@param world parlab.Communicator
---@param value any
---@param to integer
---@param tag? integer
---@param is_internal? boolean
---@return parlab.Request
function native.isend(fn, world, value, to, tag, is_internal) end

---@param fn string
---@param world parlab.Communicator
---@param into? parlab.Array
---@param from? integer
---@param tag? integer
---@param is_internal? boolean
---@return any value
---@return integer from
---@return integer tag
function native.recv(fn, world, into, from, tag, is_internal) end

---@param fn string
---@param world parlab.Communicator
---@param into? parlab.Array
---@param from? integer
---@param tag? integer
---@param is_internal? boolean
---@return parlab.Request
function native.irecv(fn, world, into, from, tag, is_internal) end

---@param fn string
---@param request parlab.Request
---@return any value
---@return integer from
---@return integer tag
function native.wait(fn, request) end

---@param fn string
---@param request parlab.Request
---@return boolean finished
---@return any value
---@return integer? from
---@return integer? tag
function native.test(fn, request) end

---@param fn string
---@param request parlab.Request
---@return boolean cancelled
function native.cancel(fn, request) end

---Waits for all ranks, and raises on each unless they gave the same `fn`, details and root.
---@param fn string
---@param world parlab.Communicator
---@param details? string
---@param root? integer
function native.meet(fn, world, details, root) end

---@param fn string
---@param world parlab.Communicator
---@param value any
---@param root integer
---@param into? parlab.Array
---@return any
function native.broadcast(fn, world, value, root, into) end

---@param fn string
---@param world parlab.Communicator
---@param value any
---@param operation any
---@param reach parlab.Reach
---@param root integer
---@param out? parlab.Array
---@return any
function native.combine(fn, world, value, operation, reach, root, out) end

---@param fn string
---@param world parlab.Communicator
---@param array table with a shape and a dtype
---@param scheme any
---@return integer down
---@return integer across
function native.split_ranks(fn, world, array, scheme) end

---@param fn string
---@param world parlab.Communicator
---@param array table a distributed array, but for these results
---@param fill? "zeros"|integer a seed for random elements
---@return parlab.Array part
---@return integer first_row
---@return integer first_col
function native.new_part(fn, world, array, fill) end

---@param fn string
---@param world parlab.Communicator
---@param from parlab.DistributedArray
---@param to parlab.DistributedArray
function native.redistribute(fn, world, from, to) end

---Raises if the kernel refuses these arguments.
---@param fn string
---@param world parlab.Communicator
---@param number integer|userdata the kernel's
---@param ... any its inputs and options
---@return integer|integer[]? shape of its result, if that is an array
---@return parlab.Dtype? dtype likewise
function native.plan_kernel(fn, world, number, ...) end

---The arrays must be on one grid of ranks.
---@param fn string
---@param world parlab.Communicator
---@param number integer|userdata
---@param details string as for `meet`
---@param out? parlab.DistributedArray
---@param ... any the inputs and options
---@return number? result nil if every rank refuses the input
---@return string? message
function native.run_kernel(fn, world, number, details, out, ...) end

---Turns random elements into a typical input for a study.
---@param number integer|userdata the kernel's
---@param part parlab.Array
function native.shape_input(number, part) end

return native
