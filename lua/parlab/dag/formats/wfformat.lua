-- WfFormat, the JSON of WfCommons. Up to 1.4 one list holds the tasks, which go by name. From 1.5
-- a specification and an execution each have a list, joined by id, and names may repeat.
local Draft = require "parlab.dag.formats.draft"
local amounts = require "parlab.dag.formats.amounts"
local errors = require "parlab.base.errors"
local json = require "parlab.base.json"
local text = require "parlab.base.text"

local wfformat = { options = {} }

---The bytes of the files that a task reads or writes, by name, and how many those are.
---@alias parlab.FileSet { sizes: table<any, number>, count: integer }

---@type parlab.Recogniser
function wfformat.recognises(input)
  return json.find(input:text()) ~= nil
end

---Calls `visit` with each item of the list `holder[key]`, if there is one.
---@param draft parlab.GraphDraft
---@param holder table
---@param key string
---@param outer parlab.JsonPlace the place of the holder
---@param kind "object"|"name"
---@param visit fun(item: any, place: parlab.JsonPlace)
local function each(draft, holder, key, outer, kind, visit)
  local list, place, count = holder[key] or {}, { key, outer }, 0
  for _ in pairs(type(list) == "table" and list or { list = false }) do
    count = count + 1
  end
  for i = 1, count do
    local item = type(list) == "table" and list[i]
    if not item or (type(item) == "table") ~= (kind == "object") then
      draft:refuse({ i, place }, "%s must be a list of %ss", key, kind)
    end
    visit(kind == "name" and text.scalar(item) or item, { i, place })
  end
end

---@param draft parlab.GraphDraft
---@param object table
---@param place parlab.JsonPlace
---@param key string
---@param old_key string the same before version 1.4
---@return number|false
local function amount(draft, object, place, key, old_key)
  key = object[key] == nil and old_key or key
  local written = object[key]
  return written ~= nil and amounts.check(draft, tonumber(written), written, { key, place }, key)
end

---What a task took. A share of a core, which a container may get, counts as a whole one.
---@param draft parlab.GraphDraft
---@param task integer
---@param object table
---@param place parlab.JsonPlace
local function read_usage(draft, task, object, place)
  local cores = amount(draft, object, place, "coreCount", "cores")
  draft.costs[task] = amount(draft, object, place, "runtimeInSeconds", "runtime")
  draft.memory[task] = amount(draft, object, place, "memoryInBytes", "memoryInBytes") or nil
  if cores and cores > 1 then
    draft.cores[task] = amounts.count(draft, math.ceil(cores), place, "number of cores")
  end
end

---@param value any
---@return string name empty if the value is none
local function name_of(value)
  return (type(value) == "string" or type(value) == "number") and text.scalar(value) or ""
end

---An edge may be stated at either end, and usually is at both.
---@param draft parlab.GraphDraft
---@param tasks table[]
---@param places parlab.JsonPlace[]
local function read_edges(draft, tasks, places)
  local by_id = {}
  draft:merge_repeated_edges()
  for task, object in ipairs(tasks) do
    by_id[name_of(object.id)] = object.id and task
  end
  for task, object in ipairs(tasks) do
    each(draft, object, "parents", places[task], "name", function(name, place)
      local parent = draft.numbers[name] or by_id[name]
      draft:add_edge(parent or draft:refuse_unknown(place, task, "parent", name), task, place)
    end)
    each(draft, object, "children", places[task], "name", function(name, place)
      local child = draft.numbers[name] or by_id[name]
      draft:add_edge(task, child or draft:refuse_unknown(place, task, "child", name), place)
    end)
  end
end

---@param draft parlab.GraphDraft
---@param workflow table
local function read_execution(draft, workflow)
  local seen, outer = {}, { "execution", { "workflow" } }
  local execution = workflow.execution or {}
  if type(execution) ~= "table" then
    draft:refuse(outer, "execution must be an object")
  end
  each(draft, execution, "tasks", outer, "object", function(run, place)
    local id = name_of(run.id)
    local task = draft.numbers[id]
    if not task or seen[task] then
      local problem = task and "ran twice" or "is not in the specification"
      draft:refuse({ "id", place }, "the task %s %s", text.quote(id), problem)
    end
    seen[task] = true
    read_usage(draft, task, run, place)
  end)
end

---@param draft parlab.GraphDraft
---@param object table a task
---@param outer parlab.JsonPlace
---@param link "input"|"output"
---@param sizes table<string, number|false> of the specification's files
---@return parlab.FileSet
local function files_of(draft, object, outer, link, sizes)
  local files = { sizes = {}, count = 0 }
  each(draft, object, link .. "Files", outer, "name", function(name, place)
    files.sizes[name] = sizes[name]
      or draft:refuse(place, "the file %s has no size", text.quote(name))
    files.count = files.count + 1
  end)
  each(draft, object, "files", outer, "object", function(file, place)
    if name_of(file.link):lower() == link then
      local name = name_of(file.path) .. name_of(file.name)
      files.sizes[name] = amount(draft, file, place, "sizeInBytes", "size")
        or draft:refuse(place, "the file %s has no size", text.quote(name))
      files.count = files.count + 1
    end
  end)
  return files
end

---An edge carries the files that its parent writes and its child reads.
---@param draft parlab.GraphDraft
---@param tasks table[]
---@param places parlab.JsonPlace[]
---@param sizes table<string, number|false>
local function read_bytes(draft, tasks, places, sizes)
  local inputs, outputs = {}, {}
  for task, object in ipairs(tasks) do
    inputs[task] = files_of(draft, object, places[task], "input", sizes)
    outputs[task] = files_of(draft, object, places[task], "output", sizes)
  end
  for edge, parent in ipairs(draft.from) do
    local written, read, bytes = outputs[parent], inputs[draft.to[edge]], 0.0
    -- The shorter list keeps a wide fork or join linear.
    for name in pairs((written.count < read.count and written or read).sizes) do
      bytes = bytes + (read.sizes[name] and written.sizes[name] or 0)
    end
    draft.bytes[edge] = bytes
  end
end

---@param content string
---@return parlab.GraphDraft
---@return table workflow
local function open(content)
  -- In quotes, a bare NaN or Infinity is refused as a time, and not decoded as a missing one.
  content = assert(json.find(content)):gsub('("runtime%a*"%s*:%s*)(%-?[NIi]%a+)', '%1"%2"')
  local decoded = json.decode(content)
  local documents = decoded.values
  local draft = Draft.new("WfFormat", function(place)
    return json.line_of(decoded, place)
  end)
  local workflow = documents[1].workflow
  if type(workflow) ~= "table" then
    draft:refuse({ "workflow" }, 'it is JSON, but not WfFormat: it has no object "workflow"')
  elseif documents[2] then
    errors.fail("line %d: there is more after the end of the workflow", decoded.lines[2])
  end
  local name = name_of(documents[1].name)
  draft.name, draft.in_seconds = name ~= "" and name or nil, true
  return draft, workflow
end

---@type parlab.GraphReader
function wfformat.read(input, options)
  local draft, workflow = open(input:text())
  local is_split = type(workflow.specification) == "table"
  local holder = is_split and workflow.specification or workflow
  local outer = is_split and { "specification", { "workflow" } } or { "workflow" }
  local key = holder.tasks and "tasks" or "jobs"
  if not holder[key] then
    draft:refuse(outer, "the workflow has no list of tasks")
  end
  local tasks, places = {}, {}
  each(draft, holder, key, outer, "object", function(object, place)
    local id, label = is_split and "id" or "name", name_of(object.name)
    local task = draft:add_task(name_of(object[id]), { id, place })
    tasks[task], places[task] = object, place
    draft.labels[task] = label ~= "" and label ~= draft.names[task] and label or nil
    read_usage(draft, task, object, place)
    draft.has_sizes = draft.has_sizes or (object.files or object.outputFiles) ~= nil
  end)
  read_edges(draft, tasks, places)
  read_execution(draft, workflow)
  if options.bandwidth and draft.has_sizes then
    local sizes = {}
    each(draft, holder, "files", outer, "object", function(file, place)
      sizes[name_of(file.id)] = amount(draft, file, place, "sizeInBytes", "size")
    end)
    read_bytes(draft, tasks, places, sizes)
  end
  return draft
end

return wfformat
