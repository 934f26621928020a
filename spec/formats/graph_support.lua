local assert = require "luassert"
local graph = require "parlab.dag.formats"
local text = require "parlab.base.text"

local support = {}

function support.listing(content, options)
  return assert(graph.bytes("load", content, "file", options))
end

local function amounts(cost)
  local shown = {}
  for i, value in ipairs(type(cost) == "table" and cost or { cost }) do
    shown[i] = text.format("%.12g", value)
  end
  return "=" .. table.concat(shown, "/")
end

--- A listing's tasks as "name=cost", then its edges as "from>to=communication".
function support.digest(listing)
  local parts = {}
  for task, name in ipairs(listing.names) do
    parts[task] = name .. (listing.costs[task] and amounts(listing.costs[task]) or "")
  end
  for edge, from in ipairs(listing.from) do
    local communication = listing.communication and amounts(listing.communication[edge]) or ""
    parts[#parts + 1] = listing.names[from]
      .. ">"
      .. listing.names[listing.to[edge]]
      .. communication
  end
  return table.concat(parts, " ")
end

function support.read(content, options) return support.digest(support.listing(content, options)) end

function support.notes(content, options)
  return table.concat(support.listing(content, options).notes, "\n")
end

--- Asserts that the file is refused with a message that starts with its name and then this.
function support.refused(message, content, options)
  local listing, problem = graph.bytes("load", content, "file", options)
  assert.is_nil(listing and support.digest(listing))
  assert.equal("file: " .. message, problem:sub(1, #message + 6))
end

--- The content with the first `old` in it replaced.
function support.edited(content, old, new)
  local first, last = content:find(old, 1, true)
  return content:sub(1, first - 1) .. new .. content:sub(last + 1)
end

return support
