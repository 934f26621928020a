-- Searches the text of the API's pages and of the manual. A passage matches if each word of the
-- query starts one of its own. Where the query is found as a phrase, looser matches are left out.
local manual = require "parlab.help.manual"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

---@class parlab.SearchHit
---@field name string by which pl.help shows it
---@field excerpt string from its best passage
---@field closeness integer of that passage
---@field score number the weights of the passages that are as close

---@alias parlab.Passage { text: string, weight: number, shown?: string }

local search = {}

local FILLERS = text.set [[a an and are can do does for how i in is it my of on or the to what when
  which why with]]
local IN_SECTION, IN_PASSAGE, AS_PHRASE = 1, 2, 3 -- how close the words are
local IN_TITLE, IN_OPENING, IN_PROSE, IN_TABLE = 8, 4, 2, 0.25 -- the weights of passages
local ENDINGS = { "", "s", "e", "es", "ed", "ing" }
local BEFORE_MATCH, EXCERPT = 40, 140

---@param words string
---@return string of the same length, so that a position holds for both
local function normal(words)
  return " " .. words:lower():gsub("[^%w\128-\255]", " ")
end

---@param query string
---@return string[] stems
local function stems_of(query)
  local words = tables.prefer(text.words(normal(query)), function(word)
    return not FILLERS[word]
  end)
  return tables.map(words, function(word)
    return (word:gsub("^(....+)ing$", "%1"):gsub("^(..+[^s])s$", "%1"))
  end)
end

---@param stems string[]
---@param passage string
---@return integer? closeness nil if it does not match
---@return integer? position
local function match(stems, passage)
  local words, position = normal(passage), nil
  for _, stem in ipairs(stems) do
    local found = words:find(" " .. stem, 1, true)
    if not found then
      -- "hyperthreading" is also written with a hyphen.
      local joined, hyphens = passage:gsub("(%a)%-(%a)", "%1%2")
      if hyphens > 0 then
        return match(stems, joined)
      end
      return nil
    end
    position = math.min(position or found, found)
  end
  for _, ending in ipairs(ENDINGS) do
    local found = words:find(" " .. table.concat(stems, "%S* +") .. ending .. "%f[ \0]")
    if found then
      return AS_PHRASE, found
    end
  end
  return IN_PASSAGE, position
end

---Whole words around a position.
---@param passage string
---@param position integer
---@return string
local function excerpt(passage, position)
  local first = 1
  if #passage > EXCERPT and position > BEFORE_MATCH then
    first = math.min(position, passage:match("%s()", position - BEFORE_MATCH) or position)
  end
  local last = (passage:find("%s", first + EXCERPT) or 0) - 1
  local words = passage:sub(first, last):gsub("%s+", " ")
  return (first > 1 and "... " or "") .. words .. (last > 0 and " ..." or "")
end

---@param stems string[]
---@param name string
---@param passages parlab.Passage[]
---@return parlab.SearchHit?
local function hit_in(stems, name, passages)
  local hit, heaviest = { name = name, closeness = 0, score = 0 }, 0
  for _, passage in ipairs(passages) do
    local closeness, position = match(stems, passage.text)
    if closeness and closeness > hit.closeness then
      hit.closeness, hit.score, heaviest = closeness, 0, 0
    end
    if closeness == hit.closeness then
      hit.score = hit.score + passage.weight
      if passage.weight > heaviest then
        heaviest = passage.weight
        hit.excerpt = excerpt(passage.shown or passage.text, not passage.shown and position or 1)
      end
    end
  end
  return hit.excerpt and hit or nil
end

---The best first. Of those with the same excerpt, as from an inherited option, one is kept.
---@param hits parlab.SearchHit[]
---@return parlab.SearchHit[]
local function ranked(hits)
  table.sort(hits, function(a, b)
    if a.closeness ~= b.closeness then
      return a.closeness > b.closeness
    end
    return a.score > b.score or a.score == b.score and a.name < b.name
  end)
  local seen = {}
  return tables.filter(hits, function(hit)
    local is_new = not seen[hit.excerpt]
    seen[hit.excerpt] = hit.excerpt ~= ""
    return is_new and (hit.closeness == AS_PHRASE or hits[1].closeness < AS_PHRASE)
  end)
end

---@param query string
---@param pages parlab.Page[]
---@return parlab.SearchHit[]
function search.pages(query, pages)
  local stems, hits = stems_of(query), {}
  for _, page in ipairs(stems[1] and pages or {}) do
    local passages = {
      { text = page.prose, weight = IN_PROSE },
      { text = page.name, weight = IN_TITLE, shown = page.prose },
      { text = page.type or "", weight = 1 },
    }
    local values = page.doc and tables.join(page.doc.params, page.doc.returns) or page.fields
    for _, value in ipairs(values or {}) do
      local choices = value.type:find('"') and " " .. value.type:gsub("|", " | ") or ""
      local words = ("%s:%s %s"):format(value.name:gsub("%?$", ""), choices, value.about)
      table.insert(passages, { text = words, weight = 1 })
    end
    hits[#hits + 1] = hit_in(stems, page.name, passages)
  end
  return ranked(hits)
end

---@param query string
---@return parlab.SearchHit[]
function search.manual(query)
  local stems, hits = stems_of(query), {}
  for _, section in ipairs(stems[1] and manual.sections() or {}) do
    local opening = section.blocks[1] and section.blocks[1].text or ""
    local passages = { { text = section.title, weight = IN_TITLE, shown = opening } }
    local prose_weight = section.name:find("#") and 1 or IN_OPENING
    for _, block in ipairs(section.blocks) do
      local is_prose = block.kind == "paragraph" or block.kind == "item"
      table.insert(passages, { text = block.text, weight = is_prose and prose_weight or IN_TABLE })
    end
    local hit = hit_in(stems, section.name, passages)
    local texts = tables.pluck(passages, "text")
    if not hit and match(stems, section.name .. " " .. table.concat(texts, " ")) then
      hit =
        { name = section.name, excerpt = excerpt(opening, 1), closeness = IN_SECTION, score = 0 }
    end
    hits[#hits + 1] = hit
  end
  return ranked(hits)
end

return search
