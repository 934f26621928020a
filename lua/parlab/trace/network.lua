-- What a traced MPI job needs: the network that its messages cross, and a launcher that starts more
-- ranks than there are cores.
local core = require "parlab.core"
local model = require "parlab.network.model"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local network = {}

-- 100 Gb/s InfiniBand.
local DEFAULT = { topology = "fat_tree", latency = 1e-6, bandwidth = 12.5e9 }

-- For Open MPI 4 and 5. MPICH needs none.
local CROWDING = {
  OMPI_MCA_rmaps_base_oversubscribe = "1",
  OMPI_MCA_hwloc_base_binding_policy = "none",
  OMPI_MCA_mpi_yield_when_idle = "1",
  PRTE_MCA_rmaps_default_mapping_policy = ":oversubscribe",
  PRTE_MCA_hwloc_default_binding_policy = "none",
}

local BANDWIDTH = { annotation = "number", argument = "BYTES/S", syntax = "number" }

---The command's way to give a network.
---@type parlab.Option[]
network.FLAGS = {
  { "topology", core.network.topologies, "its shape", default = DEFAULT.topology },
  { "latency", "seconds", "of a message, such as 50us", default = DEFAULT.latency },
  { "bandwidth", BANDWIDTH, "of a link", default = DEFAULT.bandwidth },
}

---@param fn string
---@param given table the values of `network.FLAGS`
---@return parlab.Network? network unless there are none
function network.from_flags(fn, given)
  return next(given) and model.new(fn, tables.update(tables.update({}, DEFAULT), given))
end

---@param fn string
---@param given any
---@param p integer
---@return parlab.Network
function network.check(fn, given, p)
  if given == nil then
    return model.new(fn, DEFAULT)
  end
  local checked = model.check(fn, "network", given)
  if not checked.bandwidth then
    core.check.fail(fn, "the network needs a latency and a bandwidth")
  elseif checked.p and checked.p < p then
    core.check.fail(fn, ("the network has only %d processors, and p is %d"):format(checked.p, p))
  end
  return checked
end

---@param list string[]
---@param name string
---@return integer index from 0, as in C's enumerations
local function number_of(list, name)
  return text.matches(list, name)[1] - 1
end

---The network as csrc/profile/message_costs.c reads it: whole numbers, which no locale can change.
---@param self parlab.Network
---@return string
local function encode(self)
  local numbers = {
    number_of(core.network.topologies, self.topology),
    self.p or 0,
    self.dimensions or self.arity or 1,
    number_of(core.network.switchings, self.switching),
    self.latency * 1e15,
    self.hop_latency * 1e15,
    self.bandwidth,
    self.header,
    self.flit,
    table.unpack(self.sides or {}),
  }
  local words = {}
  for i, number in ipairs(numbers) do
    words[i] = ("%.0f"):format(number)
  end
  return table.concat(words, " ")
end

---Adds the variables for an MPI job, except those that the user has set.
---@param settings string[] each NAME=VALUE
---@param chosen? parlab.Network
function network.add_settings(settings, chosen)
  local is_set = {}
  for _, setting in ipairs(settings) do
    is_set[setting:match("^[^=]*")] = true
  end
  for name, value in pairs(CROWDING) do
    if not (is_set[name] or os.getenv(name)) then
      table.insert(settings, name .. "=" .. value)
    end
  end
  chosen = chosen or model.new("pl.trace", DEFAULT)
  table.insert(settings, "PARLAB_TRACE_NETWORK=" .. encode(chosen))
end

return network
