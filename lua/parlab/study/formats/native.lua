-- parlab's own JSON: a study's whole record.
local errors = require "parlab.base.errors"
local json = require "parlab.base.json"
local record = require "parlab.study.record"
local saved = require "parlab.base.saved"
local tables = require "parlab.base.tables"

local native = { name = "json", extensions = { ".json" } }

---Version 1 left the traits to be told from the workload's description.
---@param document table
local function from_version_1(document)
  local workload = document.workload
  if type(workload) ~= "table" then
    return
  end
  local traits = { dtype = workload.dtype }
  if workload.backend == "mpi" then
    traits.p_counts = "ranks"
  elseif workload.command then
    traits.p_counts = "threads"
  elseif workload.backend == "serial" then
    traits.take_turns = true
  end
  if workload.tasks and workload.span then
    traits.schedules = {
      span = workload.span,
      shortest = not workload.unequal_workers and workload.span or nil,
      communication = workload.communication,
      unequal_workers = workload.unequal_workers,
    }
  end
  document.traits = next(traits) and traits
end

---Brings a document of any earlier version up to the present one.
---@param document table
---@return table record
function native.upgrade(document)
  if saved.check("study", document).version == 1 then
    from_version_1(document)
  end
  return document
end

---@type parlab.Recogniser
function native.recognises(input)
  return input:field("format") == saved.format("study")
end

---@type parlab.StudyReader
function native.read(input, options)
  local document = saved.only_value(input)
  for _, name in ipairs(json.keys(options)) do
    if name ~= "name" and name ~= "scaling" then
      errors.fail("it is a saved study, which has no use for %s", errors.option(name))
    end
  end
  document.scaling = options.scaling or document.scaling
  return native.upgrade(document)
end

---@param study parlab.Record
---@return table
function native.document(study)
  local document = saved.document("study", {})
  for _, field in ipairs(record.FIELDS) do
    document[field] = study[field]
  end
  return document
end

---The order of the keys in a file.
native.ORDER = tables.join({ "format", "version" }, record.FIELDS, record.POINT_FIELDS)

---@param study parlab.Record
---@return string
function native.write(study)
  return json.encode(native.document(study), native.ORDER)
end

return native
