-- A sweep must not cost the results that its file already holds. Until it has succeeded, its runs
-- go to a spare file beside that one, such as study.partial.json.
local core = require "parlab.core"
local files = require "parlab.base.files"
local positions = require "parlab.study.positions"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local spare = {}

---@param path string
---@return boolean
function spare.has_contents(path)
  if not core.text.file_identity(path) then
    return false -- a pipe or a device
  end
  local file <close> = files.open(path)
  if not file then
    return not files.is_absent(path)
  end
  return file:read(0) ~= nil
end

---@param path string
---@return parlab.Study?
local function read(path)
  return (require("parlab.study.formats.load").file(path))
end

---@param study parlab.Study
---@return number[]
local function all_samples(study)
  local samples = {}
  for _, point in ipairs(study.points) do
    tables.append(samples, point.samples)
  end
  return samples
end

---Whether writing the file would lose something.
---@param path string
---@param resumed? parlab.Study whose runs will be written again
---@return boolean
local function is_taken(path, resumed)
  if not spare.has_contents(path) then
    return false
  end
  local present = resumed and read(path)
  if not (resumed and present) then
    return true
  end
  local is_kept = tables.set(all_samples(resumed))
  return tables.find(all_samples(present), function(time)
    return not is_kept[time]
  end) ~= nil
end

---@param path string with an extension
---@param resumed? parlab.Study
---@return string? spare nil if nothing is lost by writing to the path itself
function spare.path(path, resumed)
  local found, tries = path, 0
  while is_taken(found, resumed) and tries < 1000 do
    tries = tries + 1
    found = path:gsub("%.%a+$", ".partial" .. (tries > 1 and "-" .. tries or "") .. "%0")
  end
  return tries > 0 and found or nil
end

---@param study? parlab.Study
---@return string[] keys of the points whose runs all failed
local function failed_points(study)
  return tables.map(study and study.points or {}, function(point)
    return #point.samples == 0 and positions.key(point) or nil
  end)
end

---A point that had failed in the file's study too is no reason to keep that.
---@param study parlab.Study
---@param path string
---@return boolean
function spare.may_replace(study, path)
  local failed = failed_points(study)
  local failed_before = tables.set(failed[1] and failed_points(read(path)) or {})
  return not study.interrupted and not tables.find(failed, function(key)
    return not failed_before[key]
  end)
end

---@param path string
---@param aside string
---@return string
function spare.explain(path, aside)
  local template = "%s is left as it was, since this sweep did not succeed; its results are in %s"
  return text.printable(template:format(path, aside))
end

return spare
