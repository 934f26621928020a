-- The output of `go test -bench`: "BenchmarkSum/size=8-4   280   4300000 ns/op", on 4 processors.
local quantity = require "parlab.base.quantity"
local sheet = require "parlab.study.formats.sheet"
local text = require "parlab.base.text"
local timings = require "parlab.study.formats.timings"

local go = {}

local RESULT = "Benchmark(%S+)%s+%d+%s+([%d.]+) ns/op"

---@type parlab.Recogniser
function go.recognises(input)
  return ("\n" .. input:head()):find("\n *" .. RESULT) ~= nil
end

---@type parlab.StudyReader
function go.read(input, options)
  sheet.check_lines(input:text())
  local found, add = sheet.new { "benchmark", "GOMAXPROCS", "time (ns)" }
  local skip = sheet.skipper(found, "because it lacks a benchmark's name or its time")
  for number, line in text.lines(input:text()) do
    local name, time = quantity.tidy(line):match("^" .. RESULT)
    if name then
      local stem, count = name:match("^(.*)%-(%d+)$")
      add({ stem or name, count or "1", time }, number)
    elseif line:find("ns/op", 1, true) or line:find("^ *Benchmark%S+%s+%d") then
      skip("line " .. number)
    end
  end
  return timings.record(found, options, input.path)
end

return go
