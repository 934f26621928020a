-- Two threads count into one histogram. What do a lock, atomic adds and false sharing cost?
-- parlab run shared_counters.lua [SECONDS FOR EACH]
local pl = require "parlab"

local VARIANTS = {
  { "replicated", "each thread has its own counters" },
  { "false_sharing", "its own, but in the other's cache lines" },
  { "atomic", "shared counters, added to atomically" },
  { "lock", "shared counters, under one lock" },
}

print(("%-14s%10s%11s"):format("", "1 thread", "2 threads"))
for _, variant in ipairs(VARIANTS) do
  local name, meaning = table.unpack(variant)
  local study = assert(pl.measure {
    kernel = "histogram",
    variant = name,
    n = 200000,
    p = { 1, 2 },
    pin = true,
    budget = tonumber(arg[1]) or 0.05,
  })
  local one, two = table.unpack(study:rows())
  io.write(("%-14s%7.2f ms%8.2f ms  "):format(name, 1e3 * one.time, 1e3 * two.time))
  print((one.disturbed or two.disturbed) and meaning .. " (busy machine)" or meaning)
end
