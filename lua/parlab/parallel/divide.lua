-- pl.parallel.divide. The top of the tree is split and combined level by level. Below that there
-- are enough subtrees to even the load, and each is solved by one worker.
local calls = require "parlab.parallel.calls"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local options = require "parlab.base.options"
local tables = require "parlab.base.tables"

local check, check_between_tasks = core.check, core.parallel.check_between_tasks
local FN = "pl.parallel.divide"
local SUBTREES_FOR_EACH = 16
local MOST_LEVELS = 32 -- a lopsided tree never gets wide
local DEEPEST = 50000 -- well within Lua's stack

-- Each problem has a random stream. Its parts have the branches from 1, and its steps these.
local SPLIT, ANSWER = -1, 0
local branch, seed_task = core.parallel.branch, core.parallel.seed_task

local OPTIONS = options.schema("parlab.DivideOptions", {
  { "split", { annotation = "fun(problem: any): any[]?" }, "gives nil for one that `solve` takes" },
  { "solve", { annotation = "fun(problem: any): any" }, "gives its answer" },
  { "combine", { annotation = "fun(answers: any[], problem: any): any" }, "gives its answer" },
}, calls.WORKER_OPTIONS)

---@class parlab.DivideNode
---@field problem any
---@field stream? integer
---@field parts? parlab.DivideNode[]
---@field is_leaf? boolean
---@field answer any

---@param given parlab.DivideOptions
---@return fun(problem: any, stream?: integer): any[]|false|nil, any split false for a leaf
---@return fun(problem: any, stream?: integer): any, any conquer
local function steps(given)
  local given_split = fields.callback(FN, "split", given.split)
  local solve = fields.callback(FN, "solve", given.solve)
  local combine = fields.callback(FN, "combine", given.combine)
  local function split(problem, stream)
    seed_task(stream, SPLIT)
    local parts, message = given_split(problem)
    if parts == nil and message ~= nil then
      return nil, message
    elseif not parts then
      return false
    end
    return calls.check_list(FN, "what split returns", parts)
  end
  ---@param problem any
  ---@param stream? integer
  ---@param depth? integer
  ---@return any answer
  ---@return any message
  local function conquer(problem, stream, depth)
    depth = depth or 1
    if depth > DEEPEST then
      check.fail(FN, ("split is still splitting %d levels down"):format(DEEPEST))
    end
    local parts, message = split(problem, stream)
    if parts == nil then
      return nil, message
    elseif not parts then
      seed_task(stream, ANSWER)
      return solve(problem)
    end
    local answers = {}
    for i, part in ipairs(parts) do
      answers[i], message = conquer(part, branch(stream, i), depth + 1)
      if answers[i] == nil and message ~= nil then
        return nil, message
      end
    end
    seed_task(stream, ANSWER)
    return combine(answers, problem)
  end
  return split, conquer
end

---@param problem any
---@return table<table, true>
local function tables_in(problem)
  local found, queue = {}, {}
  local function reach(value)
    if type(value) == "table" and not found[value] then
      found[value] = true
      table.insert(queue, value)
    end
  end
  reach(problem)
  for _, holder in ipairs(queue) do
    for key, value in next, holder do
      reach(key)
      reach(value)
    end
  end
  return found
end

---Workers may use up the problems and answers that they made, but not the caller's own.
---@param problem any
---@return fun(lost: table<table, true>) refuse_lost
local function guard(problem)
  local is_callers ---@type table<table, true>?
  return function(lost)
    for changed in pairs(lost) do
      is_callers = is_callers or tables_in(problem)
      if is_callers[changed] then
        local message = "a worker changed a part of the problem that it did not return, but has "
        check.fail(FN, message .. "only a copy; scratch = true allows it")
      end
    end
  end
end

---Makes a problem what `split` has made of its copy, as if that had run here.
---@param problem table
---@param changed table
local function update(problem, changed)
  for key in next, problem do
    rawset(problem, key, nil)
  end
  for key, value in next, changed do
    rawset(problem, key, value)
  end
end

---@param problem any
---@param given parlab.DivideOptions
---@return any answer
---@return string? message
return function(problem, given)
  given = OPTIONS:check(FN, given)
  local split, conquer = steps(given)
  local solve, combine = given.solve, given.combine
  local team = { p = given.p or core.parallel.default_p(), scratch = given.scratch, chunk = 1 }
  team.seed = core.parallel.stream(given.seed)
  local failure
  local refuse_lost = guard(problem)
  local function each(list, body)
    if failure then
      return {}
    end
    local lost = {}
    local results, message = calls.each(FN, list, function(node)
      check_between_tasks(FN) -- a level's order is not that of the recursion
      return body(node)
    end, team, lost)
    refuse_lost(lost)
    failure = message
    if failure then
      return {}
    end
    return results
  end
  -- The problem comes back too, for `split` may have left something in it for `combine`.
  local function split_node(node)
    local parts, message = split(node.problem, node.stream)
    if parts == nil then
      return nil, message
    end
    return { parts = parts, problem = node.problem }
  end

  local root = { problem = problem, stream = team.seed } ---@type parlab.DivideNode
  local levels, open, leaves = {}, { root }, {}
  while open[1] and #open < SUBTREES_FOR_EACH * team.p and #levels < MOST_LEVELS do
    local level, below = {}, {}
    for i, outcome in ipairs(each(open, split_node)) do
      local parts = outcome.parts
      local is_changed = type(outcome.problem) == "table"
        and not rawequal(outcome.problem, open[i].problem)
      if is_changed and not given.scratch then
        update(open[i].problem, outcome.problem)
      else
        open[i].problem = outcome.problem
      end
      if parts then
        table.insert(level, open[i])
        open[i].parts = {}
        for k, part in ipairs(parts) do
          open[i].parts[k] = { problem = part, stream = branch(open[i].stream, k) }
          table.insert(below, open[i].parts[k])
        end
      else
        table.insert(leaves, open[i])
        open[i].is_leaf = true
      end
    end
    table.insert(levels, level)
    open = below
  end

  -- A node that is answered needs its problem and its parts no more.
  local function settle(nodes, body)
    local answers = each(nodes, body)
    for i, node in ipairs(nodes) do
      node.answer, node.problem, node.parts = answers[i], nil, nil
    end
  end
  settle(tables.append(open, leaves), function(node)
    if node.is_leaf then
      seed_task(node.stream, ANSWER)
      return solve(node.problem)
    end
    return conquer(node.problem, node.stream)
  end)
  for depth = #levels, 1, -1 do
    settle(levels[depth], function(node)
      local answers = {}
      for i, part in ipairs(node.parts) do
        answers[i] = part.answer
      end
      seed_task(node.stream, ANSWER)
      return combine(answers, node.problem)
    end)
  end
  if failure then
    return nil, failure
  end
  return root.answer
end
