-- Graphs of well-known shapes.
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local graph = require "parlab.dag.graph"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"
local text = require "parlab.base.text"

local check = core.check

---@class parlab.GeneratorOptions
---@field n integer the size; each generator says of what
---@field cost? number of each task; default: 1
---@field communication? number of each edge; default: 0
---@field run? parlab.TaskRun|parlab.TaskFunction of each task
---@field each? fun(name: parlab.TaskName, ...: integer): parlab.TaskOptions? gives a task options
---of its own. It gets the task's name, and then the numbers in that name

local generators = {}

local MOST_TASKS, MOST_EDGES = 5e6, 2e7

---@class parlab.Builder
---@field fn string
---@field options table
---@field listing table
---@field cost number
---@field delay number
---@field each? function
---@field run? parlab.TaskRun|parlab.TaskFunction checked
local Builder = {}

---@param kind string
---@param given any
---@param ... string its own options
---@return parlab.Builder
---@return integer n
local function start(kind, given, ...)
  local fn = "pl.dag." .. kind
  local options = check.options(fn, given, { "n", "cost", "communication", "run", "each", ... })
  local self = setmetatable({ fn = fn, options = options }, { __index = Builder })
  self.cost = tasks.check_amount(fn, "cost", options.cost == nil and 1 or options.cost)
  self.delay = tasks.check_amount(
    fn,
    "communication",
    options.communication == nil and 0 or options.communication
  )
  self.each = fields.optional(fields.callback)(fn, "each", options.each)
  self.run = options.run ~= nil and require("parlab.dag.actions").check(fn, options.run) or nil
  self.listing = { name = kind, names = {}, costs = {}, from = {}, to = {}, labels = {} }
  self.listing.communication = self.delay > 0 and {} or nil
  return self, self:count("n")
end

---@param name string
---@param default? integer
---@param domain? parlab.CountDomain
---@return integer
function Builder:count(name, default, domain)
  local value = self.options[name]
  return check.number(self.fn, name, value == nil and default or value, domain or "count")
end

---@param task_count number
---@param edge_count number
function Builder:admit(task_count, edge_count)
  if task_count > MOST_TASKS or edge_count > MOST_EDGES then
    check.fail(self.fn, "that is more than 5 million tasks or 20 million edges, which is the limit")
  end
end

---@param name? parlab.TaskName default: its number
---@param weight? number its cost, in costs of an ordinary task
---@return integer number
function Builder:task(name, weight)
  local listing = self.listing
  local number = #listing.names + 1
  -- A cost of 1 for a task that really runs would pass for a prediction.
  local has_cost = weight or self.options.cost or not (self.run or self.each)
  listing.names[number] = name or number
  listing.costs[number] = has_cost and self.cost * (weight or 1) or false
  return number
end

---@param from? integer|false without it there is no edge
---@param to integer
---@param weight? number
function Builder:edge(from, to, weight)
  local listing = self.listing
  local edge = #listing.from + 1
  if from then
    listing.from[edge], listing.to[edge] = from, to
  end
  if from and listing.communication then
    listing.communication[edge] = self.delay * (weight or 1)
  end
end

---@param name parlab.TaskName
---@return integer ... the numbers in it
local function numbers_in(name)
  return table.unpack(tables.map(text.words(tostring(name), "%d+"), math.tointeger))
end

---@return parlab.Graph
function Builder:finish()
  local listing, options = self.listing, self.options
  if not (self.run or self.each) then
    return graph.from_listing(listing)
  end
  local names, costs, labels = listing.names, listing.costs, listing.labels
  listing.names, listing.costs, listing.labels = {}, {}, {}
  local made = graph.from_listing(listing)
  for number, name in ipairs(names) do
    local task = { cost = costs[number] or nil, label = labels[number], run = options.run }
    local own = self.each and self.each(name, numbers_in(name))
    if own ~= nil then
      tables.update(task, fields.table(self.fn, "what each returns", own))
    end
    made:task(name, task)
  end
  return made
end

---n tasks, one after another.
---```lua
---print(pl.dag.chain({ n = 5, cost = 2 }):span()) --> 10.0
---```
---@param options parlab.GeneratorOptions
---@return parlab.Graph
function generators.chain(options)
  local self, n = start("chain", options)
  self:admit(n, n)
  for i = 1, n do
    self:edge(i > 1 and i - 1, self:task())
  end
  return self:finish()
end

---A task that forks into n, which join again; `stages` times.
---```lua
---print(pl.dag.fork_join({ n = 8, stages = 2 }):span()) --> 5.0
---```
---@param options parlab.GeneratorOptions|{ stages: integer? }
---@return parlab.Graph
function generators.fork_join(options)
  local self, n = start("fork_join", options, "stages")
  local stages = self:count("stages", 1)
  self:admit((n + 1.0) * stages + 1, 2.0 * n * stages)
  local fork = self:task("fork")
  for stage = 1, stages do
    local join = fork + n + 1
    for i = 1, n do
      self:edge(fork, self:task(("%d,%d"):format(stage, i)))
      self:edge(fork + i, join)
    end
    fork = self:task("join " .. stage)
  end
  return self:finish()
end

---A reduction of n leaves, `fanout` (2) at a time; with `direction = "out"`, a broadcast.
---```lua
---print(pl.dag.tree { n = 8 }) --> tree: 15 tasks, 14 edges
---```
---@param options parlab.GeneratorOptions|{ fanout: integer?, direction: "in"|"out"? }
---@return parlab.Graph
function generators.tree(options)
  local self, n = start("tree", options, "fanout", "direction")
  local fanout = self:count("fanout", 2, "count_from_2")
  local direction =
    check.choice(self.fn, "direction", self.options.direction or "in", { "in", "out" })
  local total = n + (n + fanout - 3) // (fanout - 1)
  self:admit(total, total)
  for i = 1, total do
    self:edge(i > 1 and (i - 2) // fanout + 1, self:task())
  end
  local listing = self.listing
  if direction == "in" then
    listing.from, listing.to = listing.to, listing.from
  end
  return self:finish()
end

---A grid of n rows and `cols` (n) columns, where each cell follows the one above and to the left.
---```lua
---print(pl.dag.wavefront({ n = 3, cols = 4 }):span()) --> 6.0
---```
---@param options parlab.GeneratorOptions|{ cols: integer? }
---@return parlab.Graph
function generators.wavefront(options)
  local self, rows = start("wavefront", options, "cols")
  local cols = self:count("cols", rows)
  self:admit(1.0 * rows * cols, 2.0 * rows * cols)
  for row = 1, rows do
    for col = 1, cols do
      local cell = self:task(row .. "," .. col)
      self:edge(row > 1 and cell - cols, cell)
      self:edge(col > 1 and cell - 1, cell)
    end
  end
  return self:finish()
end

---The n inputs of a fast Fourier transform, and its log2 n stages.
---```lua
---print(pl.dag.butterfly { n = 8 }) --> butterfly: 32 tasks, 48 edges
---```
---@param options parlab.GeneratorOptions
---@return parlab.Graph
function generators.butterfly(options)
  local self, n = start("butterfly", options)
  if n & (n - 1) ~= 0 then
    check.expected(self.fn, "n", n, "a power of two")
  end
  local stages = math.floor(math.log(n, 2) + 0.5)
  self:admit(n * (stages + 1.0), 2.0 * n * stages)
  for stage = 0, stages do
    for i = 0, n - 1 do
      local task = self:task(stage .. "," .. i + 1)
      self:edge(stage > 0 and task - n, task)
      self:edge(stage > 0 and task - n - i + (i ~ 1 << stage - 1), task)
    end
  end
  return self:finish()
end

---The Cholesky factorisation of n x n tiles. By their flops, potrf costs 1, trsm and syrk 3, and
---gemm 6.
---```lua
---print(pl.dag.cholesky({ n = 4 }):analyze())
---```
---@param options parlab.GeneratorOptions
---@return parlab.Graph
function generators.cholesky(options)
  local self, n = start("cholesky", options)
  self:admit(n * (n + 1.0) * (n + 2) / 6, 0.5 * n * n * n)
  local writer = {} -- the latest of each tile
  local function update(kind, weight, step, row, col, first_input, second_input)
    local task = self:task(("%s %d,%d,%d"):format(kind, step, row, col), weight)
    self:edge(writer[row * n + col], task)
    self:edge(first_input and writer[first_input * n + step], task)
    self:edge(second_input and writer[second_input * n + step], task)
    writer[row * n + col], self.listing.labels[task] = task, kind
  end
  for step = 1, n do
    update("potrf", 1, step, step, step)
    for row = step + 1, n do
      update("trsm", 3, step, row, step, step)
    end
    for row = step + 1, n do
      update("syrk", 3, step, row, row, row)
      for col = step + 1, row - 1 do
        update("gemm", 6, step, row, col, row, col)
      end
    end
  end
  return self:finish()
end

---n tasks and `edges` (2n) random edges, which may repeat. Each leads at most `reach` (n) tasks
---ahead, so a short reach makes the graph deep. Costs vary evenly from 0 to twice those given.
---```lua
---print(pl.dag.random({ n = 100, reach = 10, seed = 7 }):analyze())
---```
---@param options parlab.GeneratorOptions|{ edges: integer?, reach: integer?, seed: integer? }
---@return parlab.Graph
function generators.random(options)
  local self, n = start("random", options, "edges", "reach", "seed")
  local edges, reach = self:count("edges", 2 * n, "count_from_0"), self:count("reach", n)
  self:admit(n, edges)
  local rolls = core.arrays.random(n + 3 * edges, "f64", self:count("seed", 1, "count_from_0"))
  for i = 1, n do
    self:task(nil, 2 * rolls[i])
  end
  for at = n, n > 1 and n + 3 * (edges - 1) or 0, 3 do
    local to = 2 + math.floor(rolls[at + 1] * (n - 1))
    self:edge(to - 1 - math.floor(rolls[at + 2] * math.min(reach, to - 1)), to, 2 * rolls[at + 3])
  end
  return self:finish()
end

return generators
