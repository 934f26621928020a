-- parlab compare: tells a real change between two studies from noise.
local console = require "parlab.cli.console"
local input = require "parlab.cli.input"
local pl = require "parlab"
local results = require "parlab.cli.results"
local values = require "parlab.cli.values"

local compare = {}

---@param command table
function compare.declare(command)
  command
    :summary("Tell a real change between two studies from noise.")
    :description(
      "Tells a real change between two studies from noise. --min-efficiency applies to the new one."
    )
    :usage("Usage: parlab compare [options] OLD NEW")
    :epilog("Example: parlab compare main.json branch.json --fail-if-slower")
  command
    :argument("files", "Two files that `parlab analyze` reads; or one, with --series twice.")
    :args("1-2")
    :argname("FILE")
  command
    :option("--threshold", "A smaller change counts as none (default: 3%).")
    :argname("F")
    :convert(values.fraction)
  command:flag(
    "--fail-if-slower",
    "Exit with 1 if any point really got slower, may be much slower, or cannot be judged."
  )
  results.declare_output(command)
  input.declare(command)
end

---@param arguments table
---@return integer?
function compare.run(arguments)
  results.check(arguments)
  if #arguments.files * math.max(1, #arguments.series) ~= 2 then
    console.misuse("compare takes two files, or one file and two series. See --help.")
  end
  local old, new = table.unpack(input.load_all(arguments.files, arguments))
  local comparison = pl.compare(old, new, { threshold = arguments.threshold })
  for i, study in ipairs { old, new } do
    for _, note in ipairs(study.notes) do
      console.warn((i == 1 and "old: " or "new: ") .. note)
    end
  end
  if #comparison.rows == 0 then
    console.fail(comparison.summary)
  elseif arguments.json then
    results.print_json {
      verdict = comparison.verdict,
      summary = comparison.summary,
      passed = comparison.passed,
      rows = comparison.rows,
    }
  else
    console.print(tostring(comparison))
  end
  local written = results.write_report(comparison, arguments)
  local efficient = results.holds_efficiency(new, arguments.min_efficiency)
  local refused = arguments.fail_if_slower and not comparison.passed
  if refused and comparison.verdict == "unknown" then
    console.warn("undecided: " .. comparison.summary)
  elseif refused then
    console.warn("the new study is slower")
  end
  return written and efficient and not refused and 0 or 1
end

return compare
