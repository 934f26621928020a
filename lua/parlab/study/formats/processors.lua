-- Finds p in a sheet: a column, the product of two, or a number inside a name.
local cells = require "parlab.base.table.cells"
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local names = require "parlab.study.formats.names"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local trend = require "parlab.study.formats.trend"

local MODELS = { mpi = "ranks", omp = "threads", openmp = "threads" }

---@param outer any[]
---@param inner any[]
---@return any[] products a cell that is no number, such as "serial", stays
local function multiply(outer, inner)
  return tables.map(outer, function(cell, row)
    local count = tonumber(cell)
    return count and count * math.max(tonumber(inner[row]) or 1, 1) or cell
  end)
end

---Whether the counts of one column are multiples of another's, as cores are of nodes.
---@param own any[]
---@param other any[]
---@return boolean is_multiple
---@return boolean is_fixed always by the same factor
local function is_multiple(own, other)
  local factors = {}
  for row, cell in ipairs(own) do
    local count, part = tonumber(cell), tonumber(other[row])
    if part and part > 0 then
      if not count or count % part ~= 0 then
        return false, false
      end
      factors[count / part] = true
    end
  end
  return true, next(factors, (next(factors))) == nil
end

---The first of some columns whose counts are multiples of all the others'.
---@param found parlab.Sheet
---@param columns integer[]
---@param among? integer[] those that it may be; default: all
---@return integer?
local function including(found, columns, among)
  return tables.find(among or columns, function(column)
    return not tables.find(columns, function(other)
      return other ~= column and not is_multiple(found.columns[column], found.columns[other])
    end)
  end)
end

---The column of processes or nodes, and that of what each of them has.
---@param found parlab.Sheet
---@param columns integer[]
---@return integer? outer
---@return integer? inner
---@return boolean is_hybrid they are ranks and threads
local function find_factors(found, columns)
  local of_kind = {}
  for _, column in ipairs(columns) do
    local heading = found.headings[column]
    if not heading.total then
      of_kind[heading.per and heading.counts ~= "threads" and "per" or heading.counts] = column
    end
  end
  local ranks = of_kind.ranks or of_kind.workers
  if ranks and of_kind.threads then
    return ranks, of_kind.threads, true
  end
  return of_kind.nodes or ranks, #columns == 2 and (of_kind.per or of_kind.threads) or nil, false
end

---A total that the ranks divide in various ways tells the threads of each.
---@param found parlab.Sheet
---@param columns integer[]
---@param total integer
local function imply_threads(found, columns, total)
  local ranks = tables.find(columns, function(column)
    local counts = found.headings[column].counts
    local _, is_fixed = is_multiple(found.columns[total], found.columns[column])
    return (counts == "ranks" or counts == "p") and not is_fixed
  end)
  if ranks then
    local threads = tables.map(found.columns[ranks], function(cell, row)
      return (tonumber(found.columns[total][row]) or 1) // math.max(tonumber(cell) or 1, 1)
    end)
    found.parameters[ranks] = "ranks"
    found.parameters[sheet.add_column(found, "threads", threads, {})] = "threads"
  end
end

---Nodes, ranks per node and threads come down to ranks and threads.
---@param found parlab.Sheet
---@param columns integer[]
---@return integer[]
local function without_nodes(found, columns)
  local of_kind = {}
  for _, column in ipairs(columns) do
    of_kind[found.headings[column].counts] = column
  end
  local nodes, ranks = of_kind.nodes, of_kind.ranks
  if #columns ~= 3 or not (nodes and ranks and of_kind.threads and found.headings[ranks].per) then
    return columns
  end
  local all = multiply(found.columns[nodes], found.columns[ranks])
  local name = found.names[nodes] .. " × " .. found.names[ranks]
  return { sheet.add_column(found, name, all, { role = "p", counts = "ranks" }), of_kind.threads }
end

---Whether a column has three whole counts or more, which go up in steps from 1 or 2.
---@param found parlab.Sheet
---@param column integer
---@return boolean
local function is_sweep(found, column)
  local counts = trend.of(found, column, column)
  return counts ~= nil
    and #counts >= 3
    and counts[1].p <= 2
    and trend.always(counts, function(before, point)
      return point.p % 1 == 0 and point.p <= 4 * before.p
    end)
end

---Of several counts that vary, p is the one that includes the others, or else a product, or else
---the only sweep.
---@param found parlab.Sheet
---@param columns integer[]
---@return integer
local function combine(found, columns)
  local outer, inner, is_hybrid = find_factors(found, columns)
  local totals = tables.filter(columns, function(column)
    return not (found.headings[column].per or is_hybrid and (column == outer or column == inner))
  end)
  local whole = including(found, columns, totals)
  -- Threads in proportion to the ranks may as well be their total.
  local is_product = outer
    and inner
    and (
      found.headings[inner].per
      or not select(2, is_multiple(found.columns[inner], found.columns[outer]))
    )
  local sweeps = tables.filter((whole or is_product) and {} or columns, function(column)
    return is_sweep(found, column)
  end)
  if #sweeps == 1 then
    whole = sweeps[1]
  elseif not whole and not is_product then
    errors.fail(
      "%s could each be the processor count. Pick one with @p",
      sheet.list_columns(found, columns)
    )
  elseif not whole then
    local products = multiply(found.columns[outer], found.columns[inner])
    whole = sheet.add_column(
      found,
      found.names[outer] .. " × " .. found.names[inner],
      products,
      { role = "p" }
    )
  elseif not inner then
    imply_threads(found, columns, whole)
  end
  if is_product and is_hybrid then
    found.parameters[outer or 0], found.parameters[inner or 0] = "ranks", "threads"
  end
  table.insert(found.notes, ("p is %s."):format(text.quote(found.names[whole])))
  return whole --[[@as integer]]
end

---A program that scales poorly still gains at each of several steps from one processor on.
---@param times parlab.Trend
---@return boolean
local function gains(times)
  return trend.scales(times)
    or #times >= 4
      and times[1].p == 1
      and trend.falls(times)
      and trend.always(times, function(before, point)
        return point.value < before.value
      end)
end

---Whether these counts are borne out: a result gets better with them, and none is absurd.
---@param found parlab.Sheet
---@param column integer
---@return boolean
local function is_borne_out(found, column)
  for other, heading in ipairs(table.move(found.headings, 1, 20, 1, {})) do
    local is_time = other == found.time or heading.role == "time" or found.headless
    if other ~= column and (is_time or heading.role == "speedup") then
      local points = trend.of(found, other, column)
      if points and (is_time and gains or trend.rises)(points) then
        local least, most = points[1].p, points[#points].p
        local starts_low = least <= 64 or found.headless == true and most >= 1.5 * least
        return starts_low and most <= sheet.MOST_PROCESSORS
      end
    end
  end
  return false
end

---A column that nothing calls p is taken for it if the results bear that out. One with a heading
---of another meaning must also look like a sweep. Without a header, the only sweep needs no more.
---@param found parlab.Sheet
---@return integer?
local function likely_column(found)
  local is_bare = found.headless and (found.is_block or cells.is_numeric(found.columns[1][1]))
  local likely, sweeps = {}, {}
  for column = 1, math.min(#found.names, found.headless and 20 or 100) do
    local heading, name = found.headings[column], found.names[column]:lower()
    local is_free = column ~= found.time
      and column ~= found.n
      and (not heading.role or heading.counts and heading.role == "aside" or name:find("^[nt]$"))
      and not (heading.per or headings.mentions(name).portion)
      and tostring(found.columns[column][found.count]):find("^%d+$")
    local is_swept = is_free and is_sweep(found, column)
    local is_likely = is_bare and column <= 3 or name == "n" or name == "line" or heading.counts
    if is_free and (is_likely or is_swept) and is_borne_out(found, column) then
      table.insert(likely, column)
    end
    sweeps[#sweeps + 1] = is_bare and is_swept and column or nil
  end
  likely = tables.prefer(likely, function(column)
    return found.headings[column].counts
  end)
  -- Counts fall as whole times rise, so each bears the other out. But counts start at 1.
  likely = tables.prefer(likely, function(column)
    return is_sweep(found, column) or found.columns[column][1] == "1"
  end)
  local is_index = sweeps[1] and tonumber(found.columns[sweeps[1]][found.count]) == found.count
  likely = not likely[1] and not is_index and sweeps or likely
  local column = including(found, likely)
  if column then
    local name = text.quote(found.names[column])
    table.insert(found.notes, ("p is taken to be the column %s."):format(name))
  end
  return column
end

---@param found parlab.Sheet
---@param column integer of text
---@param is_wanted? boolean the user has named it
---@return integer? column a new one, of the counts in that text
local function inside_names(found, column, is_wanted)
  local counts, is_guess = names.counts(found.columns[column])
  if not counts then
    return nil
  end
  -- hyperfine lists its reference first.
  if counts[1] == "" and tables.set(found.names).Relative then
    counts[1] = "baseline"
  end
  local added = sheet.add_column(found, "p", counts, { role = "p" })
  if is_guess and not is_wanted and not is_borne_out(found, added) then
    found.names[added], found.columns[added], found.headings[added] = nil, nil, nil
    return nil
  end
  found.headings[column].role = "series"
  sheet.drop_empty(found, added, sheet.skipper(found, "because it has no processor count"))
  table.insert(found.notes, ("p is the count in %s."):format(text.quote(found.names[column])))
  return added
end

---@param found parlab.Sheet
---@param column integer
---@return boolean
local function is_text(found, column)
  local last = found.columns[column][found.count]
  return type(last) == "string" and not cells.is_numeric(last) and not headings.count(last)
    or found.headings[column].role ~= "p"
      and found.columns[column][1] ~= last
      and not cells.is_numeric(last)
end

---@param found parlab.Sheet
---@return integer?
local function guess(found)
  local column = likely_column(found)
  for other = 1, math.min(#found.names, 100) do
    local role = found.headings[other].role
    if
      not column
      and role ~= "remark"
      and found.names[other] ~= details.COLUMN
      and other ~= found.time
      and is_text(found, other)
    then
      column = inside_names(found, other)
    end
  end
  return column
end

---The columns that are named like p. "p99" is not, and "mpi" only if nothing else is.
---@param found parlab.Sheet
---@return integer[]
local function named_columns(found)
  local named = tables.filter(sheet.columns_of(found, "p"), function(column)
    return not found.headings[column].numbered
  end)
  for column, name in ipairs(named[1] and {} or found.names) do
    local counts = MODELS[name:lower()]
    if counts and tostring(found.columns[column][1]):find("^%d%d?%d?%d?$") then
      found.headings[column] = { role = "p", counts = counts }
      table.insert(named, column)
    end
  end
  return named
end

---The nodes of a graph or a mesh are a size. They outnumber the processors, and save no time.
---@param found parlab.Sheet
---@param column integer
---@param columns integer[] all that are named like p
---@return boolean
local function is_size(found, column, columns)
  local first = tonumber(found.columns[column][1]) or 0
  if found.headings[column].counts ~= "nodes" or first < 100 or not columns[2] then
    return columns[2] ~= nil and first > sheet.MOST_PROCESSORS
  end
  local time = sheet.columns_of(found, "time")[1]
  return not (time and trend.falls(trend.of(found, time, column)))
    and not tables.find(columns, function(other)
      return found.headings[other].per or (tonumber(found.columns[other][1]) or 0) > first
    end)
end

---What follows a count, as in "4 (two nodes)", may tell its run from another. It becomes a column.
---@param found parlab.Sheet
local function split_remarks(found)
  local counts, remarks, remark_of, differ = found.columns[found.p], {}, {}, false
  for row, cell in ipairs(counts) do
    local count, remark = tostring(cell):match("^(%d+) *%((.*)%)$")
    counts[row], remarks[row] = count or cell, remark or "none"
    differ = differ or (remark_of[counts[row]] or remarks[row]) ~= remarks[row]
    remark_of[counts[row]] = remarks[row]
  end
  if differ then
    sheet.add_column(found, "setting", remarks, { role = "series" })
  end
end

---@param found parlab.Sheet its `p` is set where the format or the user has named a column
return function(found)
  if found.p then
    local is_name = found.headings[found.p].role ~= "p" and is_text(found, found.p)
    found.p = is_name and inside_names(found, found.p, true) or found.p
    return
  end
  local named = named_columns(found)
  for _, column in ipairs(named) do
    if is_size(found, column, named) then
      found.headings[column] = { role = "n" }
    end
  end
  named = tables.filter(named, function(column)
    return found.headings[column].role == "p"
  end)
  local varying = tables.filter(named, function(column)
    return sheet.varies(found.columns[column])
  end)
  if varying[2] then
    found.p = combine(found, without_nodes(found, varying))
  elseif varying[1] and named[2] then
    table.insert(found.notes, ("p is the column %s."):format(sheet.list_columns(found, varying)))
  end
  found.p = found.p or varying[1] or guess(found) or named[1]
  if not found.p and found.is_log then
    errors.fail("no processor count is found in it. Give the text that precedes each with @p_from")
  elseif not found.p then
    local template = "no column is clearly the processor count. Pick one of %s with @p"
    errors.fail(template, text.choices(found.names))
  end
  local is_name = tostring(found.columns[found.p][found.count]):find("^%a.* %-%a+ ?%d")
  found.p = is_name and inside_names(found, found.p) or found.p -- "zip -t 4" under "threads"
  split_remarks(found)
end
