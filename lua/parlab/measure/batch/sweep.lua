-- The file that tells pl.batch.collect what pl.batch.write has asked for.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local json = require "parlab.base.json"
local native = require "parlab.study.formats.native"
local record = require "parlab.study.record"
local text = require "parlab.base.text"

---@class parlab.BatchSweep
---@field name string
---@field scaling "strong"|"weak"
---@field workload table
---@field runs integer of each point
---@field points { p: integer, n: number? }[]

local sweep = {}

local FORMAT, VERSION = "parlab-sweep", 1

sweep.FILE = "sweep.json"

-- A job writes this, and the exit status, after each run. VERSION covers that too.
sweep.END_OF_RUN = "parlab-exit:"

-- Each submission of a job adds a line to the file with this extension: Slurm's ID[;CLUSTER].
sweep.IDS = ".ids"

---Of its script and its output, without the extension.
---@param point { p: integer, n: number? }
---@return string
function sweep.job_name(point)
  return "p" .. text.count(point.p) .. (point.n and "-n" .. text.count(point.n) or "")
end

---@param folder string
---@param planned parlab.BatchSweep
---@return true? written
---@return string? message
function sweep.write(folder, planned)
  local document = { format = FORMAT, version = VERSION }
  for key, value in pairs(planned) do
    document[key] = value
  end
  local order = { "format", "version", "name", "scaling", "workload", "runs", "points", "p" }
  return core.text.write_file(folder .. "/" .. sweep.FILE, json.encode(document, order))
end

---@param bytes string
---@return parlab.BatchSweep
local function parse(bytes)
  local found =
    json.table(json.decode(json.find(bytes) or errors.fail("it is not JSON"))[1], "it")
  if found.format ~= FORMAT then
    errors.fail('its format must be "%s", got %s', FORMAT, text.quote(found.format))
  end
  native.check_version(found, VERSION)
  found.runs = core.check.number("", "runs", found.runs, "count")
  for _, point in ipairs(json.list(found.points, "points")) do
    point.p = record.check_p("", "each p", json.table(point, "each point").p)
    point.n = point.n ~= nil and record.check_size("", "each n", point.n) or nil
  end
  return found
end

---@param folder string
---@return parlab.BatchSweep?
---@return string? message
function sweep.read(folder)
  local path = folder .. "/" .. sweep.FILE
  local bytes, message = files.read(path)
  if not bytes then
    return nil, message
  end
  return errors.attempt(path, errors.check_data, core.text.in_c_locale, parse, bytes)
end

return sweep
