-- Nextflow's trace as the costs of its graph. The graph has a node for each process, and the trace
-- a row for each time that one ran, so a process becomes as many tasks as it has rows.
local Draft = require "parlab.dag.formats.draft"
local amounts = require "parlab.dag.formats.amounts"
local cells = require "parlab.base.table.cells"
local errors = require "parlab.base.errors"
local nextflow = require "parlab.dag.formats.nextflow"
local quantity = require "parlab.base.quantity"
local records = require "parlab.dag.formats.records"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local trace = { options = {} }

local FAILURES = text.set "FAILED ABORTED"
local LONGEST_SAMPLE = 200

---@class parlab.ProcessRun
---@field name string
---@field process string
---@field tag string such as its sample; it may be empty
---@field time number|false
---@field cores? integer
---@field failed? boolean
---@field task? integer

---@param input parlab.Input
---@return parlab.Layout?
local function layout_of(input)
  return records.layout(input:head(), function(has)
    local is_nextflow = has.native_id or has.hash and has.status or has.realtime and has.task_id
    return (has.name or has.process) and (is_nextflow or has.realtime and has.status)
  end)
end

---@type parlab.Recogniser
function trace.recognises(input)
  return layout_of(input) ~= nil
end

trace.read = records.refusal("a trace of Nextflow", "the graph from `nextflow run -with-dag`")

---`duration` includes the wait in a queue, so it only stands in for `realtime`.
---@param draft parlab.GraphDraft
---@param layout parlab.Layout
---@param wanted? string
---@return string
local function time_column(draft, layout, wanted)
  local has = tables.set(layout.names or {})
  if not wanted and not has.realtime and has.duration then
    draft:note("The trace has no realtime, so the costs include the wait in the queue.")
    return "duration"
  end
  local column = (wanted or "realtime"):lower()
  return has[column] and column or errors.fail("it has no column %s", text.quote(column))
end

---@param run parlab.ProcessRun
---@return boolean
local function has_time(run)
  return run.time ~= false
end

---A failed attempt gives way to a later one. If there is none, its task has no time.
---@param input parlab.Input
---@param layout parlab.Layout
---@param column string
---@return parlab.ProcessRun[]
local function read_runs(input, layout, column)
  local file, runs, failed = Draft.new("trace"), {}, {}
  -- With trace.raw, a time is a bare number of milliseconds.
  local notation = { what = column, unit = quantity.UNITS.ms }
  records.each(input:text(), layout, function(record, line)
    local tag = not cells.is_missing(record.tag or "") and record.tag
    local name = record.name or tag and ("%s (%s)"):format(record.process, tag) or record.process
    local run = failed[name]
    if not run then
      run = { name = name, process = name:match("^[^ (]*"), tag = name:match("%((.*)%)$") or "" }
      table.insert(runs, run)
    end
    local has_failed = FAILURES[(record.status or ""):upper()]
    failed[name] = has_failed and run or nil
    run.time = not (has_failed or cells.is_missing(record[column]))
      and amounts.single(file, record[column], line, notation)
    if not cells.is_missing(record.cpus or "") then
      run.cores = amounts.count(file, record.cpus, line, "number of cpus")
    end
  end)
  if not tables.find(runs, has_time) then
    errors.fail("no task in it has finished, so it has no times")
  end
  return runs
end

---A drawing may shorten a process's name to its last parts.
---@param draft parlab.GraphDraft
---@return fun(process: string): integer?
local function finder(draft)
  local by_ending = {}
  for task, name in ipairs(draft.names) do
    local label = draft.labels[task] or name
    for _, ending in ipairs(tables.distinct { label, label:match("[^:]*$") }) do
      by_ending[ending] = by_ending[ending] == nil and task
    end
  end
  return function(process)
    local task = draft.numbers[process] or by_ending[process]
    while not task and process:find(":") do
      process = process:match(":(.*)")
      task = draft.numbers[process] or by_ending[process]
    end
    return task or nil
  end
end

---A process was skipped if a later one ran without it, on what its other parents gave it.
---@param draft parlab.GraphDraft
---@param runs_of table<integer, parlab.ProcessRun[]>
---@return table<integer, boolean>
local function find_skipped(draft, runs_of)
  local skipped, _, parents = {}, draft:neighbours()
  local function has_run(task)
    return runs_of[task] ~= nil
  end
  local function never_ran(task)
    return runs_of[task] == nil
  end
  for task in pairs(runs_of) do
    if tables.find(parents[task], has_run) then
      local above = tables.filter(nextflow.reach(parents, task, never_ran), never_ran)
      tables.update(skipped, tables.set(above))
    end
  end
  return skipped
end

---@param runs parlab.ProcessRun[]
---@return string[]
local function whole_tags(runs)
  return tables.pluck(runs, "tag")
end

---Tags often have words of their process around the sample, as in "FastQC on s1".
---@param runs parlab.ProcessRun[] of one process
---@return string[] samples each tag without the words that all of them have
local function varying_words(runs)
  local counts = {}
  for _, run in ipairs(runs) do
    for _, word in ipairs(tables.distinct(text.words(run.tag))) do
      counts[word] = (counts[word] or 0) + 1
    end
  end
  return tables.map(runs, function(run)
    local own = tables.filter(text.words(run.tag), function(word)
      return counts[word] < #runs
    end)
    return table.concat(own, " ")
  end)
end

---@param sample string such as "s1_L2_a"
---@return string[] wholes what it may be a part of, longest first: "s1_L2" and "s1"
local function wholes_of(sample)
  local wholes = {}
  for stop in sample:sub(1, LONGEST_SAMPLE):gmatch("%w()[%p ]") do
    table.insert(wholes, 1, sample:sub(1, stop - 1))
  end
  return wholes
end

---A run follows those with its sample, or else with parts of that, or else with its whole.
---@param earlier parlab.ProcessRun[]
---@param later parlab.ProcessRun[]
---@param samples fun(runs: parlab.ProcessRun[]): string[]
---@return integer[][]? parents for each later run, if every one has some
local function pair_by(earlier, later, samples)
  local by_sample, by_whole, parents = {}, {}, {}
  for i, sample in ipairs(samples(earlier)) do
    by_sample[sample] = tables.append(by_sample[sample] or {}, { earlier[i].task })
    for _, whole in ipairs(wholes_of(sample)) do
      by_whole[whole] = tables.append(by_whole[whole] or {}, { earlier[i].task })
    end
  end
  for i, sample in ipairs(samples(later)) do
    parents[i] = sample ~= "" and (by_sample[sample] or by_whole[sample])
    for _, whole in ipairs(wholes_of(sample)) do
      parents[i] = parents[i] or by_sample[whole]
    end
    if not parents[i] then
      return nil
    end
  end
  return parents
end

---Where several runs have the same several parents, each may need only one. And without a tag,
---Nextflow numbers a process's runs as their inputs happen to arrive.
---@param later parlab.ProcessRun[]
---@param parents integer[][] for each of them
---@return boolean
local function is_guess(later, parents)
  local is_taken, has_tags = {}, false
  for i, run in ipairs(later) do
    if is_taken[parents[i]] and parents[i][2] then
      return true
    end
    is_taken[parents[i]], has_tags = true, has_tags or run.tag:find("%D") ~= nil
  end
  return not has_tags
end

---@param run parlab.ProcessRun
---@return string
local function short_name(run)
  return text.excerpt(run.process:match("[^:]*$"))
end

---Runs that cannot be paired wait for all the earlier ones.
---@param draft parlab.GraphDraft
---@param earlier parlab.ProcessRun[]
---@param later parlab.ProcessRun[]
local function connect(draft, earlier, later)
  local all, are_several = tables.pluck(earlier, "task"), #earlier > 1 and #later > 1
  local parents = are_several
    and (pair_by(earlier, later, whole_tags) or pair_by(earlier, later, varying_words))
  if are_several and not draft.doubt and (not parents or is_guess(later, parents)) then
    local template = "the trace's tags do not tell which runs of %s those of %s wait for"
    draft.doubt = template:format(short_name(earlier[1]), short_name(later[1]))
  end
  for i, run in ipairs(later) do
    draft:connect(parents and parents[i] or all, { run.task }, 1)
  end
end

---Gives each run a task. A process that ran once keeps its own.
---@param draft parlab.GraphDraft
---@param runs_of table<integer, parlab.ProcessRun[]>
---@return table<integer, boolean> replaced the processes that ran several times
local function add_runs(draft, runs_of)
  local replaced = {}
  for process = 1, #draft.names do
    local runs = runs_of[process] or { { time = draft.costs[process] } }
    runs_of[process], replaced[process] = runs, #runs > 1 or nil
    for i, run in ipairs(runs) do
      run.task, run.tag = process, run.tag or ""
      if #runs > 1 then
        run.task = draft:add_task(draft.numbers[run.name] and run.name .. " #" .. i or run.name, 1)
        draft.labels[run.task] = draft.labels[process] or draft.names[process]
      end
      draft.costs[run.task], draft.cores[run.task] = run.time, run.cores
    end
  end
  return replaced
end

---@type parlab.CostReader
function trace.add_costs(draft, input, options)
  local layout = layout_of(input) --[[@as parlab.Layout]]
  local find, runs_by_name, unknown = finder(draft), {}, {}
  for _, run in ipairs(read_runs(input, layout, time_column(draft, layout, options.cost))) do
    local name = draft.names[find(run.process)]
    if name then
      runs_by_name[name] = runs_by_name[name] or {}
      table.insert(runs_by_name[name], run)
    else
      table.insert(unknown, run.process)
    end
  end
  if not next(runs_by_name) then
    errors.fail("it names none of the graph's processes")
  end
  draft:note_some("The trace names processes that are not in the graph", tables.distinct(unknown))
  local function by_task()
    local runs_of = {}
    for name, runs in pairs(runs_by_name) do
      runs_of[draft.numbers[name]] = runs
    end
    return runs_of
  end

  local skipped = find_skipped(draft, by_task())
  local names = tables.filter(draft.names, function(_, task)
    return skipped[task]
  end)
  draft:note_some("Left out, because the run skipped it", names)
  nextflow.bridge(draft, skipped)

  local runs_of, edges = by_task(), #draft.from
  local replaced = add_runs(draft, runs_of)
  for edge = 1, edges do
    connect(draft, runs_of[draft.from[edge]], runs_of[draft.to[edge]])
  end
  draft:remove_tasks(replaced)
  if next(replaced) then
    draft:note("A task waits for its parents' tasks with its tag's sample, or else for them all.")
  end
end

return trace
