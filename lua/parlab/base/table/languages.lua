-- Russian and Chinese words for timings, put into English. Their endings change, or no blank parts
-- them, so they are found by their stems.
local languages = {}

local STEMS = {} -- a longer one comes before any that it contains
for english, stems in ([[
  speedup:加速比,ускорен efficiency:效率,эффективн threads:线程数,线程,поток,пот%. processes:进程数,进程,процесс
  cores:核数,核心数,ядер,ядра nodes:节点数 time:运行时间,执行时间,时间,耗时,用时,врем size:规模,大小,размер
  serial:串行,последовательн parallel:并行,параллельн mean:平均,средн minimum:最小,миним
  maximum:最大,максим stddev:标准差 total:总,общ number:数量,количеств,число execution:выполнен
  ms:毫秒,мс us:微秒,мкс seconds:秒,сек weak:弱扩展,弱可扩展,слаб strong:强扩展,强可扩展,сильн
]]):gmatch("([a-z]+):([^ \n]+)") do
  for stem in stems:gmatch("[^,]+") do
    local pattern = stem .. "[\xD0\xD1\x80-\xBF]*"
    table.insert(STEMS, { pattern = pattern, english = " " .. english .. " " })
  end
end

local MARKS = { ["："] = ":", ["，"] = ",", ["（"] = "(", ["）"] = ")" }

---@param words string
---@return string
function languages.to_english(words)
  if not words:find("[\xD0\xD1\xE4-\xE9]") then
    return words
  end
  words = words:gsub("\xEF..", MARKS):gsub("\xD0[\x90-\xAF]", function(capital)
    return utf8.char(utf8.codepoint(capital) + 32)
  end)
  for _, stem in ipairs(STEMS) do
    words = words:gsub(stem.pattern, stem.english)
  end
  return (words:gsub("  +", " "):gsub("%( ", "("):gsub(" ([):])", "%1"))
end

return languages
