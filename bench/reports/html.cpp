#include "reports/html.hpp"

#include <fmt/format.h>

#include <array>

#include "base/escape.hpp"
#include "base/grouped.hpp"
#include "base/words.hpp"

namespace wirelap::html {
namespace {

constexpr std::string_view style = R"(
body{font:15px/1.45 system-ui,sans-serif;color:#1b1f24;background:#fff;max-width:1080px;margin:2em auto;padding:0 1em}
h1{font-size:1.7em;margin-bottom:.2em}h2{font-size:1.25em;margin-top:1.8em;border-bottom:1px solid #ccd}
h2,figcaption,caption{break-after:avoid}figure,tr{break-inside:avoid}
.sub,.note{color:#505a66;font-size:.9em;margin:.15em 0}
.findings,.warnings{padding:.6em 1em .6em 2em;border-left:5px solid #0072b2;background:#f0f6fb}
.warnings{border-color:#e69f00;background:#fdf6e7}
.figures{display:flex;flex-wrap:wrap;gap:.5em 2%}figure{margin:.5em 0;width:49%;overflow-x:auto}figure.wide{width:100%}figure:only-child:not(.wide){width:62%}
figcaption,caption{font-weight:600;font-size:.92em;text-align:left;margin-bottom:.3em}
svg text{font-size:11px;fill:#404a55}.rule{stroke:#e2e6ea}.legend{font-size:.82em;margin:0 0 0 11%}
.legend span{white-space:nowrap;margin-right:1em;display:inline-block}
table{border-collapse:collapse;font-size:.84em;font-variant-numeric:tabular-nums;margin:.9em 0}
td,th{padding:.12em .6em;text-align:right}td{white-space:nowrap}td:first-child{white-space:pre}th{border-bottom:1px solid #99a}
td small{font:.82em ui-monospace,monospace;white-space:pre;color:#505a66}caption{min-width:30em}
tbody tr:nth-child(even){background:#f5f7f9}th[colspan]{text-align:center}.left{text-align:left}
.heat{margin:0;table-layout:fixed;width:100%;min-width:calc(var(--labels) + var(--columns)*2.3em);max-width:calc(var(--labels) + 3em + var(--columns)*7em)}
.heat td,.heat th{text-align:center;border:1px solid #fff;padding:.25em 0;overflow-wrap:anywhere}.heat tr:nth-child(n){background:none}
.heat th{font-size:.9em}.heat .marked{outline:2px solid #000;outline-offset:-3px;font-weight:bold}.heat th:first-child{width:var(--labels);text-align:right;padding-right:.5em}.unknown{background:#e4e4e4;color:#555;font-style:italic}
.shades{font-size:.8em;margin:.4em 0 0}.shades span{display:inline-block;min-width:3.4em;text-align:center}.shades .unknown{margin-left:1.5em}
.dots{stroke-linecap:round}.band{opacity:.14}.bar{stroke-width:5;opacity:.25}.switch{stroke-width:1.2;stroke-dasharray:1.5 2.5}
.summary{border:1px solid #ccd;padding:0 1em;margin-top:1em}.summary h2{margin-top:.7em}.summary h3{margin-top:.8em}.summary ul,.summary table{margin:.2em 0}
nav{break-inside:avoid}nav ul{columns:16em;margin:0}a{color:#005a8e;text-decoration:none}
summary{cursor:pointer;color:#005a8e;font-size:.92em;margin:.5em 0}.key{margin:-.5em 0 .8em;break-before:avoid}.sub{break-after:avoid}
.context td{text-align:left;white-space:normal;overflow-wrap:anywhere}.context td:first-child{white-space:nowrap}
.bad{font-weight:700}pre{background:#f5f7f9;padding:.6em;white-space:pre-wrap;overflow-wrap:anywhere}
.verdict{font-size:1.35em;font-weight:700;margin:.5em 0;padding:.45em .8em;border-left:8px solid}
.good{color:#00613f}.doubtful{color:#7a5200}.bad{color:#a82a00}.plain{color:#404a55}
.verdict.good,td.good{background:#e3f4ec}.verdict.doubtful,td.doubtful{background:#fff1c9}.verdict.bad,.judged td.bad{background:#fde4dc}
td.good,td.doubtful{font-weight:700}td.doubtful{font-style:italic}
.judged{width:100%;font-size:.92em}.judged td,.judged th{padding:.3em .6em}
.judged td:first-child{white-space:normal;overflow-wrap:anywhere;min-width:9em}
.charted{table-layout:fixed;font-size:.84em}.charted td{white-space:normal}.charted th:first-child{width:27%}.charted th:nth-last-child(3){width:14%}
.judged .bars{padding:0;width:20%}.bars svg{display:block;width:100%;height:100%;min-height:1px;overflow:visible}
.bars{height:24px}.limit{stroke:#1b1f24;stroke-width:2}.guide{stroke:#707a85;stroke-dasharray:3 3}
h1~h1{margin-top:2em;break-before:page}.facts td:first-child{color:#505a66}h3{font-size:1.05em;margin:1.4em 0 .1em;break-after:avoid}.note,li,h1,h3,.verdict{overflow-wrap:anywhere}
.opening td,.opening th{white-space:normal;overflow-wrap:anywhere;border:1px solid #fff}.opening tr>:nth-child(n+2):nth-child(-n+3){white-space:nowrap}.facts td{white-space:pre-line}
.opening thead th{border-bottom:1px solid #99a;font-size:1.05em}.opening td.good,.opening td.bad,.opening td.doubtful{font-weight:500}
.opening tbody tr:nth-last-child(4) td{border-top:2px solid #1b1f24}.opening tbody tr:nth-last-child(-n+4):not(:nth-last-child(2)) td{font-weight:700}
.signatures{width:100%;table-layout:fixed;break-inside:avoid;border-collapse:separate;border-spacing:1.2em 0;margin:1.5em 0}
.signatures td{height:3.2em;border-bottom:1px solid #505a66}.signatures th{text-align:left;border:0;padding:0}.signatures tr:nth-child(n){background:none}
*{print-color-adjust:exact;-webkit-print-color-adjust:exact}
@media screen{details:not([open])+.folded{display:none}.folded{overflow-x:auto}}
@media print{body{font-size:11px;margin:0;max-width:none}details,nav{display:none}section{break-inside:avoid}}@media screen and (max-width:700px){.figures figure{width:100%!important}}
)";

std::string start_tag(std::string_view tag, std::string_view kind) {
  return trim(kind).empty() ? fmt::format("<{}>", tag)
                            : fmt::format("<{} class=\"{}\">", tag, trim(kind));
}

std::string head_of(const Grid& grid) {
  std::string html;
  const auto groups =
      grouped(grid.columns, [](const Grid::Column& column) { return column.group; });
  if (groups.size() > 1) {
    html += "<tr>";
    for (const auto& group : groups)
      html += fmt::format("<th colspan=\"{}\">{}", group.size(), escaped(group.front().group));
  }
  html += "<tr>";
  for (const Grid::Column& column : grid.columns)
    html += start_tag("th", column.left ? "left" : "") + escaped(column.heading);
  return html;
}

std::string cells_of(const Grid& grid, std::size_t line) {
  std::string html;
  for (const Grid::Column& column : grid.columns) {
    const std::string& cell = column.cells[line];
    std::string kind = column.failed.contains(line) ? "left bad" : column.left ? "left" : "";
    const std::vector<Tone>& tones =
        column.tones.empty() && &column == &grid.columns.back() ? grid.tones : column.tones;
    if (line < tones.size()) kind += std::string(" ") + class_of(tones[line]);
    const std::size_t value_end = column.has_intervals ? cell.find(' ') : std::string::npos;
    html += start_tag("td", kind) + escaped(cell.substr(0, value_end));
    if (value_end != std::string::npos)
      html += "<small>" + escaped(cell.substr(value_end)) + "</small>";
  }
  return html;
}

}  // namespace

std::string page(const std::string& title, const std::string& body) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
      "'unsafe-inline'\">\n"
      "<meta name=\"viewport\" "
      "content=\"width=device-width\"><title>{}</title><style>{}</style></head>\n"
      "<body>{}</body></html>\n",
      escaped(title), style, body);
}

std::string element(std::string_view tag, std::string_view kind, const std::string& text) {
  return fmt::format("{}{}</{}>\n", start_tag(tag, kind), escaped(text), tag);
}

std::string list_of(std::string_view kind, const std::vector<std::string>& items) {
  std::string html;
  for (const std::string& item : items) html += element("li", "", item);
  return html.empty() ? "" : start_tag("ul", kind) + "\n" + html + "</ul>\n";
}

std::string table_of(const Grid& grid, std::string_view kind) {
  const std::vector<std::string> pictures =
      grid.bars ? draw(*grid.bars, grid.tones) : std::vector<std::string>{};
  const auto picture = [&](const char* tag, std::size_t index) {
    return pictures.empty() ? "" : start_tag(tag, "bars") + pictures[index];
  };
  std::string html = start_tag("table", fmt::format("{}{}", kind, grid.bars ? " charted" : ""));
  if (!grid.caption.empty()) html += element("caption", "", grid.caption);
  html += "<thead>" + head_of(grid) + picture("th", 0) + "</thead><tbody>\n";
  for (std::size_t line = 0; line < grid.lines(); ++line)
    html += "<tr>" + cells_of(grid, line) + picture("td", line + 1) + "\n";
  return html + "</tbody></table>\n";
}

std::string commands_of(const std::vector<std::string>& lines) {
  return element("pre", "", join(lines, "\n"));
}

std::string table_of(const NamedTexts& texts, std::string_view kind) {
  std::string html = start_tag("table", fmt::format("context {}", kind));
  for (const auto& [name, text] : texts)
    html += "<tr><td>" + escaped(name) + "<td>" + escaped(text) + "\n";
  return html + "</table>\n";
}

// A browser does not print the inside of a closed <details>, so `inner` follows it instead.
std::string folded_beyond(std::size_t most, std::size_t lines, const std::string& title,
                          const std::string& inner) {
  if (lines <= most) return inner;
  return fmt::format(
      "<details><summary>{} ({} lines)</summary></details><div class=\"folded\">{}</div>\n",
      escaped(title), lines, inner);
}

std::string Contents::heading(std::string_view tag, const std::string& text) {
  const std::string id = fmt::format("{}-{}", prefix_, links_.size() + 1);
  links_.push_back(fmt::format("<li><a href=\"#{}\">{}</a>\n", id, escaped(text)));
  return fmt::format("<{0} id=\"{1}\">{2}</{0}>\n", tag, id, escaped(text));
}

std::string Contents::list() const {
  if (links_.size() < 2) return "";
  return "<nav><h2>Contents</h2><ul>\n" + join(links_, "") + "</ul></nav>\n";
}

const char* class_of(Tone tone) {
  constexpr std::array classes{"plain", "good", "doubtful", "bad"};
  return classes.at(static_cast<std::size_t>(tone));
}

}  // namespace wirelap::html
