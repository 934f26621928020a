-- study:best: the fastest row, and those that noise does not let one tell from it.
--
-- The winner is tested against each other row, as in pl.compare. It was picked for being fastest,
-- so the tests share their level among all ordered pairs of settings (Bonferroni). With 95%
-- confidence, the truly fastest row is then the winner or ties with it, and settings that are
-- equally fast all tie.
local core = require "parlab.core"
local options = require "parlab.base.options"
local positions = require "parlab.study.positions"
local series = require "parlab.study.series"
local splits = require "parlab.study.splits"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local best = {}

local SCHEMA = options.schema("parlab.BestOptions", {
  series.SIZE,
  { "p", "count", "only the rows with this p" },
  { "cores", "count", "only the rows whose ranks times threads are so many" },
})

-- However many runs confirm a smaller difference, the layout of memory alone can cause it.
local LEAST_DIFFERENCE = 0.01

---The rows that are clearly slower than the winner. A disturbed one may only seem so.
---@param winner parlab.Row
---@param rows parlab.Row[]
---@return table<parlab.Row, boolean>
local function slower_rows(winner, rows)
  local rivals = tables.filter(rows, function(row)
    return row ~= winner and not row.disturbed
  end)
  local winners = tables.map(rivals, function()
    return winner.samples
  end)
  local count = #tables.distinct(tables.map(rows, positions.setting))
  local samples, tests = tables.pluck(rivals, "samples"), count * (count - 1)
  local is_slower = {}
  for i, found in ipairs(core.stats.compare(winners, samples, LEAST_DIFFERENCE, tests)) do
    is_slower[rivals[i]] = found.verdict == "slower"
  end
  return is_slower
end

---@class parlab.Contest
---@field winner parlab.Row
---@field ties parlab.Row[] fastest first
---@field rows parlab.Row[] all that took part, fastest first

---Under weak scaling, only the entrants with the most work take part.
---@param entrants parlab.Row[] not empty
---@param field parlab.Row[] they and the other rows of their size, which show the noise
---@param weak boolean
---@return parlab.Contest
function best.contest(entrants, field, weak)
  local winner, place = series.fastest(entrants, weak), {}
  local rows = tables.filter(entrants, function(row, i)
    place[row] = i
    return not weak or row.p == winner.p
  end)
  table.sort(rows, function(a, b)
    return a.time < b.time or a.time == b.time and place[a] < place[b]
  end)
  local is_slower = slower_rows(winner, field)
  local ties = tables.filter(rows, function(row)
    return row ~= winner and not is_slower[row]
  end)
  return { winner = winner, ties = ties, rows = rows }
end

---The rows that can be held against each other: those of one size, unless the scaling is weak.
---@param fn string the function to blame
---@param study parlab.Study
---@param n? number
---@return parlab.Row[]
function best.field(fn, study, n)
  local size = series.select(fn, study, n).n
  return tables.filter(series.rows(study), function(row)
    return study.scaling == "weak" or row.n == size
  end)
end

---@param fn string
---@param rows parlab.Row[]
---@param name string
---@param wanted? integer
---@param read fun(row: parlab.Row): integer
---@return parlab.Row[] rows that have the wanted value
local function narrow(fn, rows, name, wanted, read)
  local kept = tables.filter(rows, function(row)
    return wanted == nil or read(row) == wanted
  end)
  if not kept[1] then
    local known = tables.map(tables.keys(tables.set(tables.map(rows, read))), text.count)
    core.check.expected(fn, name, wanted, text.list(known, "or"))
  end
  return kept
end

---@param fn string the function to blame
---@param study parlab.Study
---@param given? parlab.BestOptions
---@return parlab.Row
function best.study(fn, study, given)
  given = SCHEMA:check(fn, given)
  local field = best.field(fn, study, given.n)
  local rows = narrow(fn, field, "p", given.p, function(row)
    return row.p
  end)
  rows = narrow(fn, rows, "cores", given.cores, function(row)
    return splits.cores(row, study.traits)
  end)
  local contest = best.contest(rows, field, study.scaling == "weak")
  contest.winner.ties = series.as_rows(contest.ties)
  return contest.winner
end

return best
