-- Spoils one thing at a time in a valid call of each public function: an argument, a documented
-- option, or anything inside an argument, an object's fields included. Prints the faults, and keeps
-- the call in progress in the file "current". It writes files, so run it in a scratch folder.
--   lua misuse.lua TRIES [PATTERN]     TRIES values in each place, of the functions that match
local calls = require "spec.hardening.calls"
local index = require "parlab.help.index"
local live = require "parlab.help.live"
local rig = require "rig"
local values = require "spec.hardening.values"

local TRIES, PATTERN = math.min(assert(math.tointeger(arg[1])), #values), arg[2] or ""
local DEEPEST, ITEMS_SPOILED = 5, 2
local PATIENCE, PATIENCE_IF_LARGE = 60, 0.03 -- seconds
local INTERNAL = { "attempt to ", "bad argument", "%.lua:%d+:", "stack overflow" }

local LEFT_OUT = {
  ["world:abort"] = "it ends the process",
  ["world:recv"] = "it may wait for another rank",
  ["world:sendrecv"] = "it may wait for another rank",
  ["request:wait"] = "it may wait for another rank",
}
-- One rank cannot stop a kernel alone, so these get no large value.
local UNSTOPPABLE = {
  ["parlab.mpi.kernels.blur with 2.steps"] = true,
  ["parlab.mpi.kernels.jacobi with 2.steps"] = true,
  ["parlab.mpi.kernels.life with 2.steps"] = true,
}
-- These take long when they succeed, so a short run leaves their objects to the other methods.
local SLOW, SHORT_RUN = { ["run:report"] = true, ["study:offload"] = true }, 2

local report = io.stdout
local current = assert(io.open("current", "w"))
current:setvbuf("no")
report:setvbuf("line")
rawset(_G, "print", function() end)

local function sorted_keys(object)
  local keys = {}
  for key in next, object do
    local is_early_item = math.type(key) and key >= 0 and key <= ITEMS_SPOILED
    keys[#keys + 1] = (type(key) == "string" or is_early_item) and key or nil
  end
  table.sort(keys, function(a, b)
    return tostring(a) < tostring(b)
  end)
  return keys
end

local function documented_keys(type_name)
  local keys = {}
  for key in type_name:gmatch("[{,] ([%w_]+)%??:") do
    keys[#keys + 1] = key
  end
  for class in index.classes_in(type_name) do
    for _, field in ipairs(index.get().by_class[class].fields) do
      keys[#keys + 1] = not field.about:find("^private") and field.name:match("[^?]*") or nil
    end
  end
  return keys
end

local function is_private(object, key)
  for _, page in ipairs(index.get().topics) do
    if page.class and page.name == live.kind(object) then
      return not (" " .. table.concat(documented_keys(page.class), " ") .. " "):find(
        " " .. key .. " ",
        1,
        true
      )
    end
  end
end

--- Each place is a list of keys, the first of which is an argument's position.
local function places_in(page, arguments)
  local places, seen = {}, {}
  local function add(place, value)
    local name = table.concat(place, ".")
    if not seen[name] then
      places[#places + 1], seen[name] = place, true
      for _, key in ipairs(type(value) == "table" and #place < DEEPEST and sorted_keys(value) or {}) do
        local inner = { table.unpack(place) }
        inner[#inner + 1], inner.is_private = key, place.is_private or is_private(value, key)
        add(inner, rawget(value, key))
      end
    end
  end
  local types = { page.topic.class }
  for _, param in ipairs(page.doc.params) do
    types[#types + 1] = param.type
  end
  for position, type_name in ipairs(types) do
    local argument = arguments[position]
    local is_spared = position == 1 and SLOW[page.name] and TRIES <= SHORT_RUN
    add({ position }, not is_spared and argument)
    if not is_spared and (argument == nil or type(argument) == "table") then
      for _, key in ipairs(documented_keys(type_name)) do
        add { position, key }
      end
    end
  end
  return places, math.max(#types, arguments.n)
end

--- Returns what undoes it.
local function spoil(arguments, place, value)
  local holder, first = arguments, arguments[place[1]]
  if first == nil and place[2] then
    arguments[place[1]] = {}
  end
  for depth = 1, #place - 1 do
    holder = rawget(holder, place[depth]) or {}
  end
  local old = rawget(holder, place[#place])
  rawset(holder, place[#place], value)
  return function()
    rawset(holder, place[#place], old)
    arguments[place[1]] = first
  end
end

local function is_internal(message)
  for _, pattern in ipairs(INTERNAL) do
    if message:find(pattern) then
      return true
    end
  end
end

--- What is wrong with the outcome of a call, if anything. Whoever changes an object's private
--- fields may get any error, but still no crash and no hang.
local function fault_of(page, place, value, interrupted, succeeded, result, message)
  if interrupted then
    return not value.large and "it hangs" or nil
  elseif place.is_private or succeeded and (result ~= nil or type(message) ~= "string") then
    return nil
  end
  message = succeeded and message or result
  if type(message) ~= "string" then
    return "it raises a " .. type(message)
  elseif message:find("example:%d+:") or message:find("'math.random'") or message:find("to 'time_from'") then
    return nil -- raised in the caller's own function
  elseif message:find("^pl.parallel.keep: the items are in the workers") then
    return nil -- raised by the value, wherever it is taken for a list
  elseif message == "not enough memory" and value.large then
    return nil -- Lua's own words, for the sanitizer's cap, of which parlab cannot know
  end
  message = message:gsub("\nstack traceback.*", "")
  local is_named = succeeded or message:find(page.name:gsub("^parlab%.", ""), 1, true)
  return (is_internal(message) or not is_named) and message or nil
end

local function call_and_print(callee, ...)
  local result, message = callee(...)
  local is_emptied = type(result) == "table" and next(result) == nil -- a value that was passed on
  if live.kind(result) and not is_emptied then
    local printed, problem = pcall(tostring, result)
    assert(printed, not printed and "printing the result: " .. problem)
  end
  return result, message
end

local count, faults = 0, 0

local function misuse(page)
  local callee, arguments = calls.valid(page)
  local is_quick = not page.doc.example:find("pl.measure", 1, true) and not page.doc.example:find("pl.interleave", 1, true)
  local places, argument_count = places_in(page, arguments)
  for _, place in ipairs(places) do
    local first = math.random(#values)
    for try = 1, TRIES do
      local value = values[(first + try * #values // TRIES) % #values + 1]
      local where = ("%s with %s"):format(page.name, table.concat(place, "."))
      if place.is_private and value.is_endless or value.large and UNSTOPPABLE[where] then
        value = values[1]
      end
      local case = where .. " = " .. value.name
      current:seek("set")
      current:write(case, (" "):rep(200 - #case))
      local undo = spoil(arguments, place, value.make())
      local outcome = table.pack(
        rig.within(
          value.large and PATIENCE_IF_LARGE or PATIENCE,
          call_and_print,
          callee,
          table.unpack(arguments, 1, argument_count)
        )
      )
      undo()
      local fault = fault_of(page, place, value, table.unpack(outcome, 1, 4))
      if fault then
        report:write(case, ": ", (fault:sub(1, 300):gsub("\n", " ")), "\n")
      end
      count, faults = count + 1, faults + (fault and 1 or 0)
      if is_quick and (outcome[2] or place.is_private) then -- the call may have changed its arguments
        callee, arguments = calls.valid(page)
      end
    end
  end
end

for _, page in ipairs((calls.pages())) do
  if page.name:find(PATTERN) and not LEFT_OUT[page.name] then
    math.randomseed(#page.name, TRIES)
    misuse(page)
  end
end
report:write(("%d calls, %d faults\n"):format(count, faults))
