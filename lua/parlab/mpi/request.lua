-- The methods of a send or a receive that has been started.
local native = require "parlab.mpi_core"

---A send or a receive that has been started. It keeps its buffer alive until it has finished, even
---if the request itself is dropped.
---@class parlab.Request
local Request = {}

---Waits until it has finished. A receive gives what `recv` gives, as often as it is asked.
---```lua
---local world = require("parlab.mpi").world()
---local request = world:irecv(world.rank)
---world:send("note", world.rank)
---print((request:wait())) --> note
---```
---@return any value
---@return integer? from
---@return integer? tag
function Request:wait()
  return native.wait("request:wait", self)
end

---Whether it has finished, and if so what `wait` gives. It never blocks. Like `wait`, it raises if
---the other rank has ended without its side of the message.
---```lua
---local world = require("parlab.mpi").world()
---local request = world:irecv(world.rank)
---world:send("note", world.rank)
---repeat until request:test()
---```
---@return boolean finished
---@return any value
---@return integer? from
---@return integer? tag
function Request:test()
  return native.test("request:test", self)
end

---Withdraws a receive that no message has matched yet. Any other request goes on.
---```lua
---assert(require("parlab.mpi").world():irecv(nil, 99):cancel())
---```
---@return boolean cancelled
function Request:cancel()
  return native.cancel("request:cancel", self)
end

native.request_metatable.__index = Request

return Request
