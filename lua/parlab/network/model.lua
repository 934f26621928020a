-- A network, and the questions that it answers. The mathematics is in csrc/laws/network.c and
-- csrc/laws/communication.c.
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local object = require "parlab.base.object"
local schemas = require "parlab.base.options"
local text = require "parlab.base.text"

local check, native = core.check, core.network

local ARITY = { annotation = "integer", check = fields.number "count_from_2" }

local OPTIONS = schemas.schema("parlab.NetworkOptions", {
  { "topology", native.topologies, "the shape; it must be given" },
  { "p", "count", "processors; without it, `at` gives the network a size" },
  { "sides", { annotation = "integer[]" }, "of a mesh or a torus, in place of p" },
  { "dimensions", "count", "of a mesh or a torus; default: 2" },
  { "arity", ARITY, "of a fat tree: a switch's links down; default: 4" },
  { "latency", "non_negative", "seconds, once for each message" },
  { "bandwidth", "positive", "of a link" },
  { "link", { annotation = "parlab.Link" }, "in place of those two" },
  { "hop_latency", "non_negative", "seconds for each link", default = 0 },
  { "switching", native.switchings, "how a switch passes a message on", default = "cut_through" },
  { "header", "non_negative", "bytes that a cut-through switch waits for", default = 32 },
  { "flit", "non_negative", "bytes that a wormhole switch waits for", default = 8 },
})

---A model of a network. Its processors count from 0, as ranks do, and its switches follow them.
---@class parlab.Network: parlab.NetworkOptions
local Network = {}

local model = {}

---The figures of a network's graph. Distances are in links, between two different processors.
---@class parlab.NetworkMetrics
---@field processors integer that it has room for, which may be more than p
---@field sides integer[] of a lattice; or the arity of each level of switches
---@field switches integer
---@field links integer
---@field degree integer the most links at one processor or switch
---@field diameter integer
---@field mean_distance number
---@field bisection_width integer the fewest links whose loss splits the processors in halves

---@param self parlab.NetworkMetrics
---@return string
local function show_metrics(self)
  return text.columns({
    { "processors", text.count(self.processors) },
    { "switches", text.count(self.switches) },
    { "links", text.count(self.links) },
    { "degree", text.count(self.degree) },
    { "diameter", text.count(self.diameter) },
    { "mean distance", text.number(self.mean_distance) },
    { "bisection width", text.count(self.bisection_width) },
  }, { true })
end

local metrics_kind = object.kind("network_metrics", { show = show_metrics, facts = true })

---@param self parlab.Network
---@return string
local function show(self)
  local metrics = self.p and Network.metrics(self)
  local name = self.topology:gsub("_", " ")
  if self.dimensions and metrics then
    name = ("%s %s"):format(table.concat(metrics.sides, "×"), name)
  elseif self.dimensions then
    name = ("%d-D %s"):format(self.dimensions, name)
  elseif self.arity then
    name = ("%s of arity %d"):format(name, self.arity)
  end
  if self.bandwidth then
    name = ("%s: latency %s, %s for each link, %s switching"):format(
      name,
      text.seconds(self.latency),
      text.rate(self.bandwidth, "B/s"),
      self.switching:gsub("_", "-")
    )
  end
  return metrics and ("%s\n%s"):format(name, metrics) or name
end

---Of options, or of a network. The C functions check the fields that they read in the same way.
---@type parlab.Checker
local function check_fields(fn, _, given)
  local network = OPTIONS:check(fn, given)
  check.choice(fn, "topology", network.topology, native.topologies)
  if network.link ~= nil and (network.latency or network.bandwidth) then
    check.fail(fn, "give either a link, or a latency and a bandwidth")
  elseif (network.latency == nil) ~= (network.bandwidth == nil) then
    check.fail(fn, "give both a latency and a bandwidth, or neither")
  end
  return network
end

local kind = object.kind("network", { methods = Network, show = show, check = check_fields })

---The same kind of network, just large enough for p processors. In a scenario's overhead, this is
---how the network grows with p.
---```lua
---local tree = pl.network.new { topology = "fat_tree", latency = 1e-6, bandwidth = 25e9 }
---local function overhead(_, p) return tree:at(p):collective("allreduce", 8) end
---print(pl.scenario { parallel = 0.01, overhead = overhead }:speedup(1, 4096))
---```
---@param p integer
---@return parlab.Network
function Network:at(p)
  local fn = "network:at"
  local sized = kind.self(fn, self)
  sized.p = check.number(fn, "p", p, "count")
  sized.sides = nil
  return model.new(fn, sized)
end

---Its diameter, degree, links, bisection width and mean distance.
---```lua
---print(pl.network.new { topology = "hypercube", p = 64 }:metrics())
---```
---@return parlab.NetworkMetrics
function Network:metrics()
  return metrics_kind.new(native.metrics("network:metrics", self))
end

---The processors and switches that a message passes, with both its ends. A lattice routes in
---dimension order, which on two axes is X-Y routing.
---```lua
---print(table.concat(pl.network.new { topology = "mesh", sides = { 4, 4 } }:route(0, 10), " "))
---```
---@param from integer
---@param to integer
---@return integer[]
function Network:route(from, to)
  return native.route("network:route", self, from, to)
end

---What messages that travel at once put on the links.
---```lua
---print(pl.network.new { topology = "mesh", p = 64 }:load("transpose", 1024))
---```
---@param pattern parlab.TrafficPattern|number[][] or a list of {from, to} and {from, to, bytes}
---@param bytes? number of each message; default: 1
---@return parlab.NetworkLoad
function Network:load(pattern, bytes)
  return require("parlab.network.traffic")("network:load", self, pattern, bytes)
end

---The seconds that one message takes over so many links, when nothing else travels.
---```lua
---print(pl.network.new { topology = "ring", latency = 1e-6, bandwidth = 1e9 }:message(4096, 3))
---```
---@param bytes number
---@param hops? integer default: 1
---@return number
function Network:message(bytes, hops)
  return native.message("network:message", self, bytes, hops or 1)
end

---One that moves a value for each processor, or for each pair of them.
---@alias parlab.PersonalCollective "scatter"|"gather"|"allgather"|"alltoall"

---The seconds that a collective of all processors takes.
---```lua
---local cube = pl.network.new { topology = "hypercube", p = 64, latency = 1e-6, bandwidth = 1e9 }
---print(cube:collective("broadcast", 1024))
---```
---@param name "barrier"|"broadcast"|"reduce"|"allreduce"|"scan"|parlab.PersonalCollective
---@param bytes? number of one value
---@return number
function Network:collective(name, bytes)
  return native.collective("network:collective", self, name, bytes)
end

---The seconds that a bulk-synchronous superstep takes: work + gap × bytes + barrier.
---```lua
---local torus = pl.network.new { topology = "torus", p = 256, latency = 1e-6, bandwidth = 1e9 }
---print(torus:superstep { work = 1e-3, bytes = 65536 })
---```
---@param options { work: number?, bytes: number? } the most that any one computes, and moves
---@return number seconds
---@return number gap seconds for a byte, BSP's g
---@return number barrier BSP's l
function Network:superstep(options)
  return native.superstep("network:superstep", self, options)
end

---@class parlab.HaloOptions
---@field n number the grid's side
---@field bytes? number of a cell; default: 8
---@field depth? integer of the halo; default: 1
---@field partition? "tiles"|"rows"|"columns" default: tiles

---The seconds that one halo exchange of an n × n grid takes.
---```lua
---local torus = pl.network.new { topology = "torus", p = 4096, latency = 1e-6, bandwidth = 1e9 }
---print(torus:halo { n = 65536 }, torus:halo { n = 65536, partition = "rows" })
---```
---@param options parlab.HaloOptions
---@return number
function Network:halo(options)
  return native.halo("network:halo", self, options)
end

---@param fn string
---@param network table
local function complete_shape(fn, network)
  local is_grid = network.topology == "mesh" or network.topology == "torus"
  if not is_grid and (network.sides or network.dimensions) then
    check.fail(fn, "sides and dimensions go with a mesh or a torus")
  elseif network.arity and network.topology ~= "fat_tree" then
    check.fail(fn, "arity goes with a fat tree")
  elseif network.sides and (network.p or network.dimensions) then
    check.fail(fn, "sides fix the size, so give neither p nor dimensions")
  end
  if is_grid then
    network.dimensions = network.dimensions or 2
  elseif network.topology == "fat_tree" then
    network.arity = network.arity or 4
  end
  local p = network.p
  network.p = p or 1 -- so that a network without a size is checked too
  local metrics = native.metrics(fn, network)
  network.p = p
  if network.sides then
    network.sides = metrics.sides
    network.dimensions = #metrics.sides
    network.p = metrics.processors
  end
end

---@param fn string
---@param options any
---@return parlab.Network
function model.new(fn, options)
  local network = check_fields(fn, "options", options)
  complete_shape(fn, network)
  local link = network.link
  if type(link) == "table" then
    network.latency = check.number(fn, "link.latency", link.latency, "non_negative")
    network.bandwidth = check.number(fn, "link.bandwidth", link.bandwidth, "positive")
    network.link = nil
  elseif link ~= nil then
    check.expected(fn, "link", link, "a table with a latency and a bandwidth")
  end
  return kind.new(network)
end

model.check = kind.check

return model
