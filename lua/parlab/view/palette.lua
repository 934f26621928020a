-- The colours of every drawing and page, light and dark.
local palette = {}

-- After Okabe and Ito's set for colour-blind readers, shifted to stand out from each background.
palette.LIGHT = {
  paper = "#ffffff",
  panel = "#f3f5f7",
  rule = "#dde1e6",
  muted = "#5b6570",
  ink = "#1b2026",
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#b8609a",
  "#c08500",
  "#3a9ad4",
  "#332288",
  "#1b2026",
}
palette.DARK = {
  paper = "#14181d",
  panel = "#1e242b",
  rule = "#333b45",
  muted = "#9ba6b2",
  ink = "#e6eaee",
  "#4a9fe0",
  "#f0762b",
  "#1fbf92",
  "#de8fbd",
  "#f0e442",
  "#a5dcf7",
  "#8877ee",
  "#e6eaee",
}

palette.SIZE = #palette.LIGHT

---The class that sets `currentColor` to a colour, counted from 1 and repeating; grey for nil.
---@param colour? integer
---@return string
function palette.class(colour)
  return colour and "c" .. (colour - 1) % palette.SIZE + 1 or "muted"
end

---A style sheet in both themes, from rules in which $paper, $ink and the like stand for colours.
---They are written out because programs that convert SVG seldom know CSS variables.
---@param rules string
---@return string
function palette.css(rules)
  local function themed(theme)
    local classes = {}
    for i, colour in ipairs(theme) do
      classes[i] = (".c%d{color:%s}"):format(i, colour)
    end
    return (".muted{color:$muted}" .. table.concat(classes) .. "\n" .. rules):gsub("%$(%l+)", theme)
  end
  return themed(palette.LIGHT)
    .. "@media screen and (prefers-color-scheme:dark){\n"
    .. themed(palette.DARK)
    .. "}\n"
end

return palette
