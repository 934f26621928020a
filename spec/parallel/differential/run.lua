-- Runs one of the programs under one pattern, and prints its results or its error.
local patterns = require "spec.parallel.differential.patterns"
local programs = require "spec.parallel.differential.programs"

local ITEMS, tostring = 4, tostring

local function show(value)
  if type(value) ~= "table" then
    return (("%q"):format(value):gsub("\n", "n"))
  end
  local entries = {}
  for key, inner in pairs(value) do
    entries[#entries + 1] = show(key) .. "=" .. show(inner)
  end
  table.sort(entries)
  return "{" .. table.concat(entries, ",") .. "}"
end

local function define(name, source)
  package.preload[name] = assert(load(source, "=" .. name))
end

return function(number, pattern, p)
  local source = "local pl, define = ... " .. programs[number].source
  local body, ask = assert(load(source, "=program"))(require "parlab", define)
  local succeeded, results = pcall(patterns[pattern], ITEMS, body, p)
  if not succeeded then
    print("error: " .. tostring(results))
    return
  end
  for i = 1, ask and ITEMS or 0 do
    results[i] = ask(results[i])
  end
  print(show(results))
end
