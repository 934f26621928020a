-- The latency and the bandwidth between two ranks, fitted to a ping-pong.
local core = require "parlab.core"
local object = require "parlab.base.object"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

---What a message between two ranks costs: latency + bytes / bandwidth.
---@class parlab.Link
---@field latency number
---@field bandwidth number
---@field error number the largest relative miss of the fit
---@field bytes number[] the messages that were timed
---@field time number[] their seconds, one way

local link = {}

---@param self parlab.Link
---@return string
local function show(self)
  local cells = { { "message", "one way", "fitted" } }
  for i, bytes in ipairs(self.bytes) do
    local fitted = self.latency + bytes / self.bandwidth
    cells[i + 1] = { text.bytes(bytes), text.seconds(self.time[i]), text.seconds(fitted) }
  end
  return ("Latency %s, bandwidth %s; the fit misses by up to %s.\n\n%s"):format(
    text.seconds(self.latency),
    text.rate(self.bandwidth, "B/s"),
    text.percent(self.error),
    text.columns(cells)
  )
end

local kind = object.kind("link", { show = show, facts = true })

---@param fn string
---@param options any
---@return parlab.Link
function link.fit(fn, options)
  options = core.check.options(fn, options, { "bytes", "time" })
  local fitted = {}
  fitted.latency, fitted.bandwidth, fitted.error = core.network.fit(fn, options.bytes, options.time)
  fitted.bytes = tables.join(options.bytes)
  fitted.time = tables.join(options.time)
  return kind.new(fitted)
end

return link
