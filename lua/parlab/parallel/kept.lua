-- pl.parallel.keep: a list that lives in the workers, one block in each. Every item is in one place
-- only, so it needs no copying and no check, and a change cannot leave another copy behind. The
-- workers' states are the list's own pool, and go with it.
local calls = require "parlab.parallel.calls"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local object = require "parlab.base.object"
local options = require "parlab.base.options"
local tables = require "parlab.base.tables"

local check, packing = core.check, core.packing

local OPTIONS = options.schema("parlab.KeepOptions", {
  { "p", "count", "how many blocks, and so workers; default: the usable processors" },
})

local CALL = options.schema("parlab.KeptOptions", {
  { "scratch", "flag", "workers may change their copies of variables, tables and modules" },
  { "seed", "integer", "makes `math.random` repeatable" },
  { "profile", { annotation = "table" }, "to fill with the workers' times" },
})

---A list whose items stay in the workers between calls.
---@class parlab.Kept
local Kept = {}

---The pool is nil once it is closed.
---@type table<parlab.Kept, { pool: userdata?, p: integer }>
local homes = setmetatable({}, { __mode = "k" })

-- Functions that go to a worker reach its block through this module, of which it has its own.
local kept = {}

---In a worker of a kept list.
---@type any[]?
kept.block = nil

local kind = object.kind("kept", {
  methods = Kept,
  noun = "a kept list",
  check = function(fn, _, self)
    if not homes[self] then
      check.fail(fn, "only the code that made a kept list can use it; a worker gets its own items")
    end
    return homes[self]
  end,
  show = function(home)
    return home.pool and ("a list kept in %d blocks"):format(home.p) or "a kept list, closed"
  end,
})

---Code would go on using the variables of the call that brought it, and two copies of one table
---would drift apart.
---@param fn string
---@param list any[]
local function check_data(fn, list)
  local owners, waiting = {}, {}

  local function visit(index, value)
    local is_table = type(value) == "table"
    if is_table and getmetatable(value) ~= nil or type(value) == "function" then
      local what = is_table and "a table with a metatable" or "a function"
      check.fail(fn, ("only data can be kept, but item %d has %s"):format(index, what))
    elseif owners[value] and owners[value] ~= index then
      local message = "items %d and %d share a table or an array: capture it, or copy it for each"
      check.fail(fn, message:format(owners[value], index))
    elseif not owners[value] and (is_table or type(value) == "userdata") then
      owners[value] = index
      waiting[#waiting + 1] = is_table and value or nil
    end
  end

  for index = 1, #list do
    visit(index, list[index])
    while #waiting > 0 do
      for key, value in pairs(table.remove(waiting)) do
        visit(index, key)
        visit(index, value)
      end
    end
  end
end

---@param list any[]
---@param given? parlab.KeepOptions
---@return parlab.Kept?
---@return string? message
function kept.new(list, given)
  local fn = "pl.parallel.keep"
  list = calls.check_list(fn, "list", list)
  local p = math.min(OPTIONS:check(fn, given).p or core.parallel.default_p(), math.max(1, #list))
  check_data(fn, list)
  local blocks, pool = {}, core.parallel.pool()
  for worker = 1, p do
    local block = table.move(list, (worker - 1) * #list // p + 1, worker * #list // p, 1, {})
    blocks[worker] = packing.encode(fn, block, "the list")
  end
  local done, message = calls.spmd(fn, function(worker)
    kept.block = packing.decode(fn, core.parallel.item(fn, worker))
  end, { p = p }, blocks, { pool = pool })
  if not done then
    return nil, message
  end
  local self = kind.new {}
  homes[self] = { pool = pool, p = p }
  return self
end

---@param fn string
---@param self parlab.Kept
---@param body fun(items: any[], first: integer): any
---@param given parlab.KeptOptions checked already
---@return any[]?
---@return string? message
---@return any[]? partial
local function run(fn, self, body, given)
  local home = kind.self(fn, self)
  if not home.pool then
    check.fail(fn, "the list is closed")
  end
  local lengths = core.arrays.zeros(home.p, "i64")
  local team = { p = home.p, scratch = given.scratch, seed = given.seed, profile = given.profile }
  return calls.spmd(fn, function(worker)
    local items, first = kept.block or check.fail(fn, "the list is in use"), 1
    lengths[worker] = #items
    core.parallel.barrier()
    for before = 1, worker - 1 do
      first = first + lengths[before]
    end
    return body(items, first)
  end, team, nil, { pool = home.pool })
end

---Calls `body(items, first)` in each worker, and lists the results. `items` is its block, a list
---from 1, and `first` the place of `items[1]` in the whole. Changes to the block are kept.
---```lua
---local numbers = pl.parallel.keep({ 1, 2, 3, 4 }, { p = 2 })
---local sums = numbers:spmd(function(items) return items[1] + items[2] end)
---print(sums[2]) --> 7
---```
---@param body fun(items: any[], first: integer): any
---@param given? parlab.KeptOptions
---@return any[]? results nil if `body` returned nil and a message, or no thread started
---@return string? message
---@return any[]? partial the results of the others
function Kept:spmd(body, given)
  local fn = "kept:spmd"
  kind.self(fn, self)
  return run(fn, self, fields.callback(fn, "body", body), CALL:check(fn, given))
end

---The list of what `body(item, index)` returns for each item. Changes to an item are kept.
---```lua
---local points = pl.parallel.keep { { x = 1 }, { x = 2 } }
---points:map(function(point) point.x = 10 * point.x end)
---print(points:map(function(point) return point.x end)[2]) --> 20
---```
---@param body fun(item: any, index: integer): any
---@param given? parlab.KeptOptions
---@return any[]? results nil if `body` returned nil and a message, or no thread started
---@return string? message
---@return any[]? partial the results of the others
function Kept:map(body, given)
  local fn = "kept:map"
  kind.self(fn, self)
  fields.callback(fn, "body", body)
  local checked = CALL:check(fn, given)
  local stream = core.parallel.stream(checked.seed)
  local parts, message = run(fn, self, function(items, first)
    local results, failure = {}, nil
    for i = 1, #items do
      if stream then
        core.parallel.seed_task(stream, first + i - 1)
      end
      local result, problem = body(items[i], first + i - 1)
      results[i] = result
      if result == nil and problem ~= nil and failure == nil then
        failure = calls.describe_failure("item", first + i - 1, problem)
      end
    end
    return { results = results, first = first, count = #items, failure = failure }
  end, checked)
  local all = {}
  for _, part in ipairs(parts or {}) do
    table.move(part.results, 1, part.count, part.first, all)
    message = message or part.failure
  end
  if message then
    return nil, message, parts and all
  end
  return all
end

---A copy of the items as they are now.
---```lua
---print(pl.parallel.keep({ "a", "b" }):totable()[2]) --> b
---```
---@return any[]? items nil if no thread started
---@return string? message
function Kept:totable()
  local blocks, message = run("kept:totable", self, function(items)
    return items
  end, {})
  if not blocks then
    return nil, message
  end
  local all = {}
  for _, block in ipairs(blocks) do
    tables.append(all, block)
  end
  return all
end

---Frees the items now, as a `<close>` variable does. Otherwise the collector frees them.
---```lua
---pl.parallel.keep({ 1, 2 }):close()
---```
function Kept:close()
  local home = kind.self("kept:close", self)
  if home.pool then
    core.parallel.close_pool(home.pool)
    home.pool = nil
  end
end

kind.metatable.__close = Kept.close

-- Without these, code that was written for the table would see an empty one.
local function refuse_access()
  check.fail("pl.parallel.keep", "the items are in the workers: use :map, :spmd or :totable")
end
kind.metatable.__len = refuse_access
kind.metatable.__newindex = refuse_access
kind.metatable.__pairs = refuse_access

function kind.metatable.__index(_, key)
  if type(key) == "number" then
    refuse_access()
  end
  return Kept[key]
end

return kept
