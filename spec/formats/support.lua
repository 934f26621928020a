local assert = require "luassert"
local load = require "parlab.study.formats.load"
local positions = require "parlab.study.positions"
local text = require "parlab.base.text"

local support = {}

function support.study(content, options)
  return assert(load.bytes(content, "file", options))
end

--- A study's points as "p=time", "p/n=time,time" or "p[setting]=time", to 12 digits.
function support.digest(study)
  local points = {}
  for i, point in ipairs(study.points) do
    local samples = {}
    for j, time in ipairs(point.samples) do
      samples[j] = text.format("%.12g", time)
    end
    points[i] = ("%d%s%s=%s"):format(
      point.p,
      point.n and "/" .. point.n or "",
      point.params and "[" .. positions.setting(point):gsub('[ "]', "") .. "]" or "",
      table.concat(samples, ",")
    )
  end
  return table.concat(points, " ")
end

function support.points(content, options)
  return support.digest(support.study(content, options))
end

--- Asserts that the file is refused with a message that has all these parts.
function support.refused(content, options, ...)
  local study, message = load.bytes(content, "file", options)
  assert.is_nil(study and support.digest(study))
  for _, part in ipairs { ... } do
    assert.matches(part, message, 1, true)
  end
end

return support
