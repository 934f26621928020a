-- row.losses: where the processor time p·Tp went, from a team's timers or from CPU time.
local stats = require("parlab.core").stats
local tables = require "parlab.base.tables"

---Fractions of p·Tp that sum to 1.
---@class parlab.Losses
---@field useful number the work that the sequential program does too
---@field inflation number extra time spent working; negative where caches make the work cheaper
---@field serial? number idle during serial code; with the next two, for parlab's own teams
---@field imbalance? number idle while the busiest worker finishes
---@field overhead? number starting, joining and waiting for locks
---@field idle? number those three together, where only CPU time is known

local losses = {}

---The mean over the runs that are no outliers.
---@param row parlab.Row
---@param point parlab.Point
---@return table<string, number>
local function team_activity(row, point)
  local mean = { work = 0, serial = 0, imbalance = 0, overhead = 0 }
  local skipped = tables.set(row.outliers)
  for i, time in ipairs(point.samples) do
    if not skipped[i] then
      local run = stats.activity(row.p, time, point.serial[i], point.overhead[i], point.busy[i])
      for name, share in pairs(run) do
        mean[name] = mean[name] + share / (row.runs - #row.outliers)
      end
    end
  end
  return mean
end

---@param row parlab.Row
---@param point parlab.Point
---@return table<string, number>? shares `work`, and the kinds of idling
local function activity(row, point)
  if row.oversubscribed then
    return nil
  elseif point.busy and point.serial and point.overhead then
    return team_activity(row, point)
  end
  -- A program that used more than its p processors has no p·Tp to split.
  if row.cpu and row.cpu <= 1.1 * row.cost then
    local work = math.min(1, row.cpu / row.cost)
    return { work = work, idle = 1 - work }
  end
end

---Gives `losses` to the rows of one series that have the measurements for it.
---@param rows parlab.Row[]
---@param point_of table<parlab.Row, parlab.Point>
---@param reference parlab.Reference
function losses.add(rows, point_of, reference)
  local first = activity(rows[1], point_of[rows[1]])
  -- CPU time says little of a program that mostly waits, or that works on other machines.
  if not first or first.idle and first.idle > 0.5 then
    return
  end
  local needed = reference.sequential and 1 or first.work
  for _, row in ipairs(rows) do
    local shares = activity(row, point_of[row])
    if shares then
      shares.useful = needed * row.efficiency
      shares.inflation = shares.work - shares.useful
      shares.work = nil
      row.losses = shares
    end
  end
end

return losses
