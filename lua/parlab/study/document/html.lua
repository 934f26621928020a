-- Studies as one HTML page: the verdict, the plots, then the figures behind them.
local curves = require "parlab.study.document.curves"
local drawings = require "parlab.study.document.drawings"
local facts = require "parlab.study.document.facts"
local page = require "parlab.view.page"
local roofline = require "parlab.study.document.roofline"
local setup = require "parlab.machine.document"
local tag = require("parlab.view.markup").tag
local text = require "parlab.base.text"

local BAD, GOOD = 2, 3

local COMPARISON_COLOURS = { slower = BAD, mixed = BAD, faster = GOOD }
local CAUSE_COLOURS = {
  none = GOOD,
  superlinear = GOOD,
  serial = BAD,
  overhead = BAD,
  imbalance = BAD,
  bandwidth = BAD,
}

---@param comparison parlab.Comparison
---@return table
local function compared(comparison)
  local cells = facts.changes(comparison.rows)
  return {
    page.callout(COMPARISON_COLOURS[comparison.verdict], comparison.summary),
    cells[2] and page.table(cells),
  }
end

---@param study parlab.Study
---@param n? number
---@param name? string to tell it from other studies
---@return table
local function verdict(study, n, name)
  local diagnosis, notes = study:diagnose { n = n }, {}
  for i, note in ipairs(facts.notes(study)) do
    notes[i] = tag("p", { note })
  end
  return {
    page.callout(
      CAUSE_COLOURS[diagnosis.cause],
      (name and name .. ": " or "") .. diagnosis.headline,
      diagnosis.evidence,
      diagnosis.advice
    ),
    notes,
  }
end

---@param own parlab.Curve[]
---@return table?
local function forecast(own)
  local cells =
    { { "p", "time", "90% interval", "speedup", "efficiency", #own > 1 and "n" or nil } }
  local reasons, seen = {}, {}
  for _, curve in ipairs(own) do
    for _, one in ipairs(curve.forecast or {}) do
      if one.p > curves.last_p(curve) or #curve.forecast == 1 then
        cells[#cells + 1] = {
          text.count(one.p),
          text.seconds(one.time),
          facts.interval(one),
          text.number(one.speedup),
          text.percent(one.efficiency),
          #own > 1 and text.count(curve.n) or nil,
        }
        if one.guess and not seen[one.reason] then
          seen[one.reason] = true
          reasons[#reasons + 1] = page.remark(("A guess at p = %d. %s"):format(one.p, one.reason))
        end
      end
    end
  end
  return cells[2] and { page.table(cells), reasons }
end

---@param own parlab.Curve[]
---@param entries parlab.Entry[]
---@return table
local function measurements(own, entries)
  local cells, notes = facts.table(entries, true), {}
  for i, note in ipairs(facts.footnotes(entries)) do
    notes[i] = {
      page.remark(note.mark .. " " .. note.text),
      note.output and page.output(note.output),
    }
  end
  for i = 1, notes[1] and #cells or 0 do
    table.insert(cells[i], i > 1 and facts.marks(entries[i - 1]) or "")
  end
  return {
    page.table(cells),
    page.remark(facts.baseline(own)),
    facts.repeated(entries)
      and page.remark(
        "Times are medians, with their 95% interval; below six runs, with the range of the runs."
      ),
    notes,
  }
end

---@param found parlab.Offload
---@return table
local function against_cpu(found)
  local offload = require "parlab.study.document.offload"
  local phases, speedups = offload.tables(found)
  return { page.table(phases), page.table(speedups), page.remark(offload.verdict(found)) }
end

---The tables of one study, under headings of the given level.
---@param study parlab.Study
---@param list parlab.Curve[]
---@param n? number
---@param level "h2"|"h3"
---@return table
local function details(study, list, n, level)
  local function section(heading, content)
    return content and tag("section", { tag(level, { heading }), content })
  end
  local own = curves.owned(list, study)
  local entries = facts.entries(study, own, n)
  local losses, limits, terms = facts.losses(entries), roofline.rows(own), setup.terms(study)
  local excess = roofline.remark(limits)
  return {
    section("Measurements", measurements(own, entries)),
    section("The device against the CPU", study.device and against_cpu(study:offload())),
    section("Forecast", forecast(own)),
    section("Losses", losses and {
      page.table(losses),
      page.remark(
        "Shares of p times the time. Inflation is the extra time that the same work takes"
          .. " in parallel; it is negative where the work got cheaper."
      ),
    }),
    section(
      "Against the machine's limits",
      limits[1] and { page.table(roofline.table(limits)), excess and page.remark(excess) }
    ),
    section("Workload and machine", terms[1] and page.terms(terms)),
  }
end

---@param studies parlab.Study[]
---@param list parlab.Curve[]
---@param options parlab.ReportOptions
---@param comparison? parlab.Comparison
---@return string
return function(studies, list, options, comparison)
  local names, several = curves.names(studies), #studies > 1
  local verdicts, gallery, tables, kind = {}, {}, {}, nil
  for i, study in ipairs(studies) do
    kind = page.remark(facts.kind(study, facts.entries(study, list, options.n)))
    verdicts[i] = verdict(study, options.n, several and names[i] or nil)
    tables[i] = {
      several and { tag("h2", { names[i] }), kind },
      details(study, list, options.n, several and "h3" or "h2"),
    }
  end
  for _, name in ipairs(drawings.NAMES) do
    gallery[#gallery + 1] = drawings.draw(name, list)
  end
  local title = options.title
    or several and (#names > 3 and #names .. " studies" or text.list(names))
    or studies[1].name and names[1]
    or "Scaling study"
  return page.document(title, {
    not several and kind,
    comparison and compared(comparison),
    verdicts,
    page.gallery(gallery),
    tables,
  })
end
