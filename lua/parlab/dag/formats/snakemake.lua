-- Snakemake's benchmark files as the costs of `snakemake --dag`. A file does not say whose it is,
-- unless it is extended, so its job is found by the rule and the wildcards in its path.
local Draft = require "parlab.dag.formats.draft"
local amounts = require "parlab.dag.formats.amounts"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local formats = require "parlab.base.formats"
local json = require "parlab.base.json"
local records = require "parlab.dag.formats.records"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local snakemake = { options = {} }

-- The columns that tell nothing about which job a row is for.
local FIGURES = text.set [[s h:m:s max_rss max_vms max_uss max_pss io_in io_out mean_load cpu_time
  jobid params threads cpu_usage resources input_size_mb]]

local HEAD, MOST_WORDS = 1000, 16

---@class parlab.Benchmark
---@field path string
---@field words string of its path and its further columns, as `words_of` gives them
---@field rule? string where the file states it
---@field times number[] one for each repeat

---@param has table<string, any>
---@return boolean
local function is_heading(has)
  return has.s ~= nil and has["h:m:s"] ~= nil
end

---@param head string
---@return boolean
local function is_json_lines(head)
  return head:find('^%s*{[^\n]*"h:m:s"') ~= nil
end

---@type parlab.Recogniser
function snakemake.recognises(input)
  local head = input:head(HEAD)
  return is_json_lines(head) or records.layout(head, is_heading) ~= nil
end

snakemake.read = records.refusal("a benchmark of Snakemake", "the graph from `snakemake --dag`")

---Each word between blanks, so that a search finds only whole ones.
---@param value any
---@return string
local function words_of(value)
  if type(value) == "table" then
    return table.concat(tables.map(json.keys(value), function(key)
      return words_of(value[key])
    end))
  end
  return " " .. table.concat(text.words(text.scalar(value), "[%w\x80-\xFF]+"), " ") .. " "
end

---@param input parlab.Input
---@param path string as far as it can tell of a job
---@param column string
---@param benchmarks parlab.Benchmark[]
---@return true
local function read_file(input, path, column, benchmarks)
  local file, by_words = Draft.new("benchmark"), {}
  local function add(record, line)
    local words = words_of(path)
    for _, name in ipairs(json.keys(record)) do
      words = words .. (FIGURES[name] and "" or words_of(record[name]))
    end
    if not by_words[words] then
      local rule = record.rule_name or record.rule
      by_words[words] = { path = path, words = words, rule = rule, times = {} }
      table.insert(benchmarks, by_words[words])
    end
    local written = record[column] or errors.fail("it has no column %s", text.quote(column))
    local time = tonumber((text.scalar(written):gsub(",", ".")))
    table.insert(by_words[words].times, amounts.check(file, time, written, line, "time"))
  end
  if is_json_lines(input:head(HEAD)) then
    for i, record in ipairs(input:json().values) do
      add(record, input:json().lines[i])
    end
  else
    records.each(input:text(), assert(records.layout(input:head(HEAD), is_heading)), add)
  end
  return true
end

---@class parlab.SnakemakeJob
---@field task integer
---@field rule string
---@field own string[] the values of the wildcards in its label
---@field wildcards table<string, string|false> with its parents'; false where they disagree

---A label has only the wildcards that the job's parents lack.
---@param draft parlab.GraphDraft
---@return parlab.SnakemakeJob[]
local function jobs_of(draft)
  local jobs, waiting, ready = {}, {}, {}
  local children, parents = draft:neighbours()
  for task, name in ipairs(draft.names) do
    local rule, rest = (draft.labels[task] or name):gsub(" %- ", " "):match("^(%S*)(.*)")
    local job = { task = task, rule = rule, own = {}, wildcards = {} }
    for key, value in rest:gsub(" ([%w_]+): ", "\n%1="):gmatch("\n([%w_]+)=([^\n]*)") do
      job.wildcards[key] = value
      table.insert(job.own, value)
    end
    jobs[task], waiting[task] = job, #parents[task]
    if waiting[task] == 0 then
      table.insert(ready, task)
    end
  end
  for _, task in ipairs(ready) do
    for _, child in ipairs(children[task]) do
      local inherited = jobs[child].wildcards
      for key, value in pairs(jobs[task].wildcards) do
        inherited[key] = (inherited[key] == nil or inherited[key] == value) and value
      end
      waiting[child] = waiting[child] - 1
      if waiting[child] == 0 then
        table.insert(ready, child)
      end
    end
  end
  return jobs
end

---@generic T
---@param items T[]
---@param score fun(item: T): number
---@return T[] best those with the highest score, if that is above 0
local function highest(items, score)
  local best, most = {}, 0
  for _, item in ipairs(items) do
    local value = score(item)
    if value > most then
      best, most = { item }, value
    elseif value == most and value > 0 then
      table.insert(best, item)
    end
  end
  return best
end

---@param benchmark parlab.Benchmark
---@param phrase string
---@return boolean
local function mentions(benchmark, phrase)
  return benchmark.words:find(words_of(phrase), 1, true) ~= nil
end

---The longest rule that it names whole, or else the one of which it has the most words.
---@param benchmark parlab.Benchmark
---@param rules string[]
---@return string?
local function rule_of(benchmark, rules)
  local best = highest(rules, function(rule)
    if benchmark.rule then
      return rule == benchmark.rule and 1 or 0
    elseif mentions(benchmark, rule) then
      return 1000 + #rule
    end
    return #tables.filter(text.words(rule, "%w+"), function(word)
      return mentions(benchmark, word)
    end)
  end)
  return #best == 1 and best[1] or nil
end

---The jobs of one rule, also listed under the words of each of their wildcards.
---@alias parlab.RuleJobs { list: parlab.SnakemakeJob[], by_words: table<string, table> }

---Those with a wildcard that it mentions, which spares trying thousands.
---@param benchmark parlab.Benchmark
---@param jobs parlab.RuleJobs
---@return parlab.SnakemakeJob[]
local function candidates(benchmark, jobs)
  local words, found = text.words(benchmark.words), {}
  for first = 1, #words do
    for last = first, math.min(#words, first + MOST_WORDS - 1) do
      tables.append(found, jobs.by_words[" " .. table.concat(words, " ", first, last) .. " "] or {})
    end
  end
  return #jobs.list == 1 and jobs.list or tables.distinct(found)
end

---@param benchmark parlab.Benchmark
---@param jobs? parlab.RuleJobs of its rule
---@return parlab.SnakemakeJob?
local function job_of(benchmark, jobs)
  local best = highest(jobs and candidates(benchmark, jobs) or {}, function(job)
    local score = 1
    for _, value in ipairs(job.own) do
      if not mentions(benchmark, value) then
        return 0
      end
    end
    for _, value in pairs(job.wildcards) do
      score = score + (value and mentions(benchmark, value) and #value or 0)
    end
    return score
  end)
  return #best == 1 and best[1] or nil
end

---@param jobs parlab.SnakemakeJob[]
---@return table<string, parlab.RuleJobs>
local function by_rule(jobs)
  local rules = {}
  for _, job in ipairs(jobs) do
    local rule = rules[job.rule] or { list = {}, by_words = {} }
    rules[job.rule] = rule
    table.insert(rule.list, job)
    for _, value in pairs(job.wildcards) do
      if value then
        local words = words_of(value)
        rule.by_words[words] = rule.by_words[words] or {}
        table.insert(rule.by_words[words], job)
      end
    end
  end
  return rules
end

---@param draft parlab.GraphDraft
---@param benchmarks parlab.Benchmark[]
local function assign(draft, benchmarks)
  local jobs_by_rule, path_of, unused = by_rule(jobs_of(draft)), {}, {}
  local rules = tables.keys(jobs_by_rule)
  for _, benchmark in ipairs(benchmarks) do
    local job = job_of(benchmark, jobs_by_rule[rule_of(benchmark, rules)])
    if job and path_of[job] then
      local template = "%s and %s both seem to time one job of %s. The graph must have a node for "
        .. "each job, as `snakemake --dag` gives it"
      local first, second = text.quote(path_of[job]), text.quote(benchmark.path)
      errors.fail(template, first, second, text.quote(job.rule))
    elseif job then
      path_of[job] = benchmark.path
      draft.costs[job.task] = core.stats.summarize(benchmark.times).median
    else
      table.insert(unused, benchmark.path)
    end
  end
  if not next(path_of) then
    errors.fail("no benchmark has one of the graph's rules and its wildcards in its path")
  end
  draft:note_some("These benchmarks fit no single job", tables.distinct(unused))
  -- By custom this rule only lists what is wanted.
  for _, job in ipairs(jobs_by_rule.all and jobs_by_rule.all.list or {}) do
    draft.costs[job.task] = draft.costs[job.task] or 0
  end
end

---@type parlab.CostReader
function snakemake.add_costs(draft, input, options)
  local benchmarks = {}
  read_file(input, input.path:match("[^/]*/?[^/]*$"), options.cost or "s", benchmarks)
  assign(draft, benchmarks)
end

---Other files in the folder, such as logs, are passed over.
---@param draft parlab.GraphDraft
---@param paths string[] of all the files below the folder of the option `costs`
---@param options parlab.GraphOptions
function snakemake.add_folder(draft, paths, options)
  local benchmarks = {}
  for _, path in ipairs(paths) do
    local whole = options.costs .. "/" .. path
    local file <close> = errors.must(files.open(whole))
    local head = file:read(HEAD) or ""
    if head:find("h:m:s", 1, true) and snakemake.recognises(formats.input(head)) then
      errors.must(formats.load(whole, nil, read_file, path, options.cost or "s", benchmarks))
    end
  end
  if not benchmarks[1] then
    errors.fail("the folder %s holds no benchmark of Snakemake", text.quote(options.costs))
  end
  assign(draft, benchmarks)
end

return snakemake
