-- network:load: what a pattern of messages puts on each link.
local core = require "parlab.core"
local object = require "parlab.base.object"
local text = require "parlab.base.text"

local check = core.check

---@alias parlab.TrafficPattern "alltoall"|"shift"|"complement"|"transpose"|"bit_reversal"

---What some messages put on a network's links. Each direction of a link counts by itself.
---@class parlab.NetworkLoad
---@field most number bytes on the busiest link
---@field from? integer where that link starts
---@field to? integer and ends
---@field total number bytes on all links
---@field links integer that carry any
---@field longest integer hops of the longest route
---@field largest number bytes of the largest flow
---@field time? number a lower bound for all the flows at once, if the network has speeds

local MOST_FLOWS = 1 << 20

---Where processor i of p sends to, or nil if the pattern does not suit p.
---@type table<string, fun(i: integer, p: integer): integer?>
local PERMUTATIONS = {
  shift = function(i, p)
    return (i + 1) % p
  end,
  complement = function(i, p)
    return p - 1 - i
  end,
  transpose = function(i, p)
    local side = math.tointeger(math.sqrt(p))
    return side and i % side * side + i // side
  end,
  bit_reversal = function(i, p)
    local reversed, bit = 0, 1
    while bit < p do
      reversed = 2 * reversed + i // bit % 2
      bit = 2 * bit
    end
    return bit == p and reversed or nil
  end,
}
local NAMES = { "alltoall", "shift", "complement", "transpose", "bit_reversal" }
local NEEDS = { transpose = "a square", bit_reversal = "a power of two" }

---@param fn string
---@param name string
---@param p integer
---@return integer[][]
local function flows_of(fn, name, p)
  if p > MOST_FLOWS then
    check.fail(fn, "a pattern has at most 2^20 processors")
  end
  local flows = {}
  for i = 0, p - 1 do
    local to = PERMUTATIONS[name](i, p)
    if not to then
      check.expected(fn, "p", p, NEEDS[name] .. " for " .. name)
    end
    flows[i + 1] = { i, to }
  end
  return flows
end

---@param self parlab.NetworkLoad
---@return string
local function show(self)
  if not self.from then
    return "No link carries anything."
  end
  return ("The busiest link, %d → %d, carries %s; the %s in use carry %s on average.%s"):format(
    self.from,
    self.to,
    text.bytes(self.most),
    text.plural(self.links, "link"),
    text.bytes(self.total / self.links),
    self.time and ("\nIt takes at least %s."):format(text.seconds(self.time)) or ""
  )
end

local kind = object.kind("network_load", { show = show, facts = true })

---@param fn string
---@param network parlab.Network
---@param pattern any
---@param bytes any
---@return parlab.NetworkLoad
return function(fn, network, pattern, bytes)
  core.network.metrics(fn, network) -- it must have a size
  local flows = pattern
  if type(pattern) ~= "table" then
    local name = check.choice(fn, "pattern", pattern, NAMES)
    flows = PERMUTATIONS[name] and flows_of(fn, name, network.p)
  end
  local load = core.network.load(fn, network, flows, bytes or 1)
  if network.bandwidth then
    local through_busiest = core.network.message(fn, network, load.most, load.from and 1 or 0)
    load.time = math.max(through_busiest, core.network.message(fn, network, 0, load.longest))
  end
  return kind.new(load)
end
