-- A network, and the questions that it answers. The mathematics is in csrc/laws/network.c and
-- csrc/laws/communication.c.
local core = require "parlab.core"
local text = require "parlab.base.text"

local check, native = core.check, core.network

---@class parlab.NetworkOptions
---@field topology "ring"|"mesh"|"torus"|"hypercube"|"butterfly"|"fat_tree"
---@field p? integer processors; without it, `at` gives the network a size
---@field sides? integer[] of a mesh or a torus, in place of p
---@field dimensions? integer of a mesh or a torus; default: 2
---@field arity? integer of a fat tree: a switch's links down; default: 4
---@field latency? number seconds, once for each message
---@field bandwidth? number of a link
---@field link? parlab.Link in place of those two
---@field hop_latency? number seconds for each link; default: 0
---@field switching? "store_and_forward"|"cut_through"|"wormhole" default: cut_through
---@field header? number bytes that a cut-through switch waits for; default: 32
---@field flit? number bytes that a wormhole switch waits for; default: 8

---A model of a network. Its processors count from 0, as ranks do, and its switches follow them.
---@class parlab.Network: parlab.NetworkOptions
local Network = {}

local metatable = { __name = "parlab.network", __index = Network }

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

local metrics_metatable = { __name = "parlab.network_metrics" }

---@param self parlab.NetworkMetrics
---@return string
function metrics_metatable.__tostring(self)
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
  local fn, sized = "network:at", {}
  if getmetatable(self) ~= metatable then
    check.fail(fn, "call it on a network, with a colon")
  end
  for name, value in pairs(self) do
    sized[name] = value
  end
  sized.p, sized.sides = check.number(fn, "p", p, "count"), nil
  return model.new(fn, sized)
end

---Its diameter, degree, links, bisection width and mean distance.
---```lua
---print(pl.network.new { topology = "hypercube", p = 64 }:metrics())
---```
---@return parlab.NetworkMetrics
function Network:metrics()
  return setmetatable(native.metrics("network:metrics", self), metrics_metatable)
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

---@param self parlab.Network
---@return string
function metatable.__tostring(self)
  local metrics, name = self.p and self:metrics(), self.topology:gsub("_", " ")
  if self.dimensions then
    name = (metrics and table.concat(metrics.sides, "×") or self.dimensions .. "-D") .. " " .. name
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

local DOMAINS = {
  p = "count",
  dimensions = "count",
  arity = "count_from_2",
  latency = "non_negative",
  bandwidth = "positive",
  hop_latency = "non_negative",
  header = "non_negative",
  flit = "non_negative",
}
local OPTIONS = { "topology", "sides", "link", "switching" }
for name in pairs(DOMAINS) do
  OPTIONS[#OPTIONS + 1] = name
end
table.sort(OPTIONS)

---@param fn string
---@param network table
---@param options parlab.NetworkOptions
local function read_shape(fn, network, options)
  local is_grid = network.topology == "mesh" or network.topology == "torus"
  if not is_grid and (options.sides or options.dimensions) then
    check.fail(fn, "sides and dimensions go with a mesh or a torus")
  elseif options.arity and network.topology ~= "fat_tree" then
    check.fail(fn, "arity goes with a fat tree")
  elseif options.sides and (options.p or options.dimensions) then
    check.fail(fn, "sides fix the size, so give neither p nor dimensions")
  end
  network.arity = network.topology == "fat_tree" and (network.arity or 4) or nil
  network.dimensions = is_grid and (network.dimensions or 2) or nil
  network.sides, network.p = options.sides, network.p or 1
  local metrics = native.metrics(fn, network)
  if options.sides then
    network.sides, network.dimensions, network.p = metrics.sides, #metrics.sides, metrics.processors
  elseif not options.p then
    network.p = nil
  end
end

---@param fn string
---@param network table
---@param link any
local function read_link(fn, network, link)
  if link ~= nil and (network.latency or network.bandwidth) then
    check.fail(fn, "give either a link, or a latency and a bandwidth")
  elseif type(link) == "table" then
    network.latency = check.number(fn, "link.latency", link.latency, "non_negative")
    network.bandwidth = check.number(fn, "link.bandwidth", link.bandwidth, "positive")
  elseif link ~= nil then
    check.expected(fn, "link", link, "a table with a latency and a bandwidth")
  elseif (network.latency == nil) ~= (network.bandwidth == nil) then
    check.fail(fn, "give both a latency and a bandwidth, or neither")
  end
end

---@param fn string
---@param options any
---@return parlab.Network
function model.new(fn, options)
  options = check.options(fn, options, OPTIONS)
  local network = {
    topology = check.choice(fn, "topology", options.topology, native.topologies),
    switching = check.choice(
      fn,
      "switching",
      options.switching or "cut_through",
      native.switchings
    ),
    hop_latency = 0,
    header = 32,
    flit = 8,
  }
  for name, domain in pairs(DOMAINS) do
    if options[name] ~= nil then
      network[name] = check.number(fn, name, options[name], domain --[[@as any]])
    end
  end
  read_shape(fn, network, options)
  read_link(fn, network, options.link)
  return setmetatable(network, metatable)
end

return model
