-- pl.parallel.divide. The top of the tree is split and combined level by level. Below that there
-- are enough subtrees to even the load, and each is solved by one worker.
local calls = require "parlab.parallel.calls"
local check = require("parlab.core").check

local FN = "pl.parallel.divide"
local SUBTREES_FOR_EACH = 16
local MOST_LEVELS = 32 -- a lopsided tree never gets wide
local DEEPEST = 50000 -- well within Lua's stack

---@class parlab.DivideOptions
---@field split fun(problem: any): any[]?
---@field solve fun(problem: any): any
---@field combine fun(answers: any[], problem: any): any
---@field p? integer
---@field scratch? boolean

---@class parlab.DivideNode
---@field problem any
---@field parts? parlab.DivideNode[]
---@field answer any

---@param options parlab.DivideOptions
---@return fun(problem: any): any[]|false|nil, any split false for a leaf, or nil and a message
---@return fun(problem: any): any, any conquer
local function steps(options)
  local given_split = calls.check_function(FN, "split", options.split)
  local solve = calls.check_function(FN, "solve", options.solve)
  local combine = calls.check_function(FN, "combine", options.combine)
  local function split(problem)
    local parts, message = given_split(problem)
    if parts == nil and message ~= nil then
      return nil, message
    elseif not parts then
      return false
    end
    calls.check_list(FN, "what split returns", parts)
    return parts
  end
  ---@param problem any
  ---@param depth? integer
  ---@return any answer
  ---@return any message
  local function conquer(problem, depth)
    depth = depth or 1
    if depth > DEEPEST then
      check.fail(FN, ("split is still splitting %d levels down"):format(DEEPEST))
    end
    local parts, message = split(problem)
    if parts == nil then
      return nil, message
    elseif not parts then
      return solve(problem)
    end
    local answers = {}
    for i, part in ipairs(parts) do
      answers[i], message = conquer(part, depth + 1)
      if answers[i] == nil and message ~= nil then
        return nil, message
      end
    end
    return combine(answers, problem)
  end
  return split, conquer
end

---Workers may use up the problems and answers that they made, but not the caller's own.
---@param problem any
---@return fun(lost: table<table, true>) refuse_lost
local function guard(problem)
  local is_callers ---@type table<table, true>?
  local function list_tables()
    local found, queue = {}, { problem }
    for _, value in ipairs(queue) do
      if type(value) == "table" and not found[value] then
        found[value] = true
        for key, inner in next, value do
          queue[#queue + 1] = type(key) == "table" and key or nil
          queue[#queue + 1] = type(inner) == "table" and inner or nil
        end
      end
    end
    return found
  end
  return function(lost)
    for changed in pairs(lost) do
      is_callers = is_callers or list_tables()
      if is_callers[changed] then
        check.fail(
          FN,
          "a worker changed a part of the problem that it did not return, but has only a copy; "
            .. "scratch = true allows it"
        )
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
---@param options parlab.DivideOptions
---@return any answer
---@return string? message
return function(problem, options)
  options = check.options(FN, options, { "split", "solve", "combine", "p", "scratch" })
  local split, conquer = steps(options)
  local solve, combine = options.solve, options.combine
  local team, failure =
    { p = calls.workers(FN, options), scratch = options.scratch, chunk = 1 }, nil
  local refuse_lost = guard(problem)
  local function each(list, body)
    local lost = {}
    local results, message = calls.each(FN, list, body, team, lost)
    refuse_lost(lost)
    failure = failure or message
    return not failure and results or {}
  end
  -- The problem comes back too, for `split` may have left something in it for `combine`.
  local function split_node(node)
    local parts, message = split(node.problem)
    if parts == nil then
      return nil, message
    end
    return { parts = parts, problem = node.problem }
  end

  local root = { problem = problem } ---@type parlab.DivideNode
  local levels, open, leaves = {}, { root }, {}
  while open[1] and #open < SUBTREES_FOR_EACH * team.p and #levels < MOST_LEVELS do
    local level, below = {}, {}
    for i, outcome in ipairs(each(open, split_node)) do
      local parts = outcome.parts
      local is_changed = type(outcome.problem) == "table"
        and not rawequal(outcome.problem, open[i].problem)
      if is_changed and not options.scratch then
        update(open[i].problem, outcome.problem)
      else
        open[i].problem = outcome.problem
      end
      open[i].parts = parts and {}
      table.insert(parts and level or leaves, open[i])
      for k, part in ipairs(parts or {}) do
        open[i].parts[k] = { problem = part }
        below[#below + 1] = open[i].parts[k]
      end
    end
    levels[#levels + 1], open = level, below
  end

  -- A node that is answered needs its problem and its parts no more.
  local function settle(nodes, body)
    local answers = each(failure and {} or nodes, body)
    for i, node in ipairs(nodes) do
      node.answer, node.problem, node.parts = answers[i], nil, nil
    end
  end
  settle(table.move(leaves, 1, #leaves, #open + 1, open), function(node)
    return (node.parts == false and solve or conquer)(node.problem)
  end)
  for depth = #levels, 1, -1 do
    settle(levels[depth], function(node)
      local answers = {}
      for i, part in ipairs(node.parts) do
        answers[i] = part.answer
      end
      return combine(answers, node.problem)
    end)
  end
  if failure then
    return nil, failure
  end
  return root.answer
end
