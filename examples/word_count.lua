-- Which words are the commonest? parlab run examples/word_count.lua FILE...
local pl = require "parlab"

local counts, details = assert(pl.mapreduce {
  files = arg[1] and { table.unpack(arg) } or { "README.md", "LICENSE" },
  map = function(line, emit)
    for word in line:lower():gmatch("[%a\x80-\xFF]+") do
      emit(word, 1)
    end
  end,
  combine = function(_, counts) -- and so it is the reducer too
    local total = 0
    for _, count in ipairs(counts) do
      total = total + count
    end
    return total
  end,
})

local words = details.keys
table.sort(words, function(a, b)
  return counts[a] > counts[b] or counts[a] == counts[b] and a < b
end)
for rank = 1, math.min(10, #words) do
  print(("%7d  %s"):format(counts[words[rank]], words[rank]))
end
