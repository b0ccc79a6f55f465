#include "page.h"

#include <stdarg.h>
#include <string.h>

/* The colours c0 to c7 are Okabe and Ito's, which the colour-blind can tell apart. */
static const char style[] =
    "body{margin:0 auto;max-width:1240px;padding:24px;background:#f5f6f8;color:#1c2430;"
    "font:14px/1.45 system-ui,sans-serif}"
    "h1{margin:0;font-size:26px;overflow-wrap:anywhere}h2{margin:32px 0 0;font-size:19px}"
    "h3{margin:0 0 8px;font-size:14px}"
    "p{margin:4px 0 12px;color:#566173}"
    ".notice{padding:8px 12px;border-left:3px solid #e69f00;background:#fff6e0;color:#5c4200}"
    ".figures,.facts{display:grid;gap:12px;margin:12px 0}"
    ".figures{grid-template-columns:repeat(auto-fill,minmax(330px,1fr))}"
    ".facts{grid-template-columns:repeat(auto-fit,minmax(170px,1fr))}"
    "figure,.facts div{margin:0;padding:12px 14px;border:1px solid #e0e4ea;border-radius:8px;"
    "background:#fff}"
    "figure:has(.ranking,pre){grid-column:1/-1;overflow-x:auto}"
    ".facts b{display:block;font-size:20px}.facts "
    "span,figcaption,.key{color:#566173;font-size:12px}"
    "figcaption{margin-top:6px}"
    ".key{display:inline-block;margin-right:12px}"
    ".key i{display:inline-block;width:9px;height:9px;margin-right:4px;border-radius:2px;"
    "background:var(--c)}"
    "summary{margin-top:10px;font-weight:600;cursor:pointer}"
    "table{width:100%;border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}"
    "td,th{padding:3px 8px;border-bottom:1px solid #eef0f4;text-align:right;white-space:nowrap}"
    "td:first-child,th:first-child{text-align:left}th{color:#566173;font-weight:500}"
    "pre{margin:0;white-space:pre-wrap}"
    ".scroll{max-height:330px;overflow:auto}"
    "figure>svg{display:block;width:100%}"
    "text{fill:#566173;font-size:11px;text-anchor:middle}.end{text-anchor:end}"
    ".light{fill:#fff}.dark{fill:#1c2430}"
    ".grid{stroke:#e8ebf0}.frame{fill:none;stroke:#b9c0cb}"
    ".best{fill:none;stroke:#e69f00;stroke-width:3}"
    ".solid,.dashed{fill:none;stroke:var(--c);stroke-width:1.6;stroke-linejoin:round}"
    ".dashed{stroke-width:1;stroke-dasharray:4 3}rect.dashed{stroke-dasharray:1 4}"
    "circle{fill:var(--c);fill-opacity:.8;stroke:#fff;stroke-width:.6}"
    ".leaf{fill:var(--c);fill-opacity:.25;stroke:var(--c);stroke-width:.8}"
    ".entries{fill:none;stroke:#1c2430;pointer-events:none}"
    ".c0{--c:#0072b2}.c1{--c:#d55e00}.c2{--c:#009e73}.c3{--c:#cc79a7}"
    ".c4{--c:#e69f00}.c5{--c:#56b4e9}.c6{--c:#c7b800}.c7{--c:#555}";

__attribute__((format(printf, 2, 0))) static void write_text(FILE *page, const char *format,
                                                             va_list arguments)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, arguments);
    for (const char *byte = text; *byte; byte++)
        if (strchr("<>&\"'", *byte))
            fprintf(page, "&#%d;", *byte);
        else
            fputc(*byte, page);
}

#define WRITE_TEXT(page, format)                                                                   \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        write_text(page, format, arguments);                                                       \
        va_end(arguments);                                                                         \
    } while (0)

void page_text(FILE *page, const char *format, ...)
{
    WRITE_TEXT(page, format);
}

void page_element(FILE *page, const char *tag, const char *format, ...)
{
    fprintf(page, "<%s>", tag);
    WRITE_TEXT(page, format);
    fprintf(page, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void page_begin(FILE *page, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
          "<meta name='viewport' content='width=device-width,initial-scale=1'>\n",
          page);
    page_element(page, "title", "%s · rsbg report", title);
    fprintf(page, "<style>%s</style>\n</head>\n<body>\n", style);
    page_element(page, "h1", "%s", title);
}

void page_end(FILE *page)
{
    page_element(page, "p", "Written by librsb-gpu %s. Marks show their numbers under the pointer.",
                 rsbg_version());
    fputs("</body>\n</html>\n", page);
}

void figure_begin(FILE *page, const char *format, ...)
{
    fputs("<figure><h3>", page);
    WRITE_TEXT(page, format);
    fputs("</h3>\n", page);
}

void figure_legend(FILE *page, int colour, const char *format, ...)
{
    fprintf(page, "<span class='key'><i class='c%d'></i>", colour % COLOURS);
    WRITE_TEXT(page, format);
    fputs("</span>\n", page);
}

void figure_end(FILE *page, const char *format, ...)
{
    fputs("<figcaption>", page);
    WRITE_TEXT(page, format);
    fputs("</figcaption></figure>\n", page);
}

int palette_colour(struct palette *palette, const char *name)
{
    int colour = 0;
    while (colour < palette->count && strcmp(palette->names[colour].text, name) != 0)
        colour++;
    if (colour == COLOURS) {
        colour--;
        name = "others";
    }
    snprintf(palette->names[colour].text, sizeof palette->names[colour].text, "%s", name);
    palette->count += colour == palette->count;
    return colour;
}

void palette_legend(FILE *page, const struct palette *palette)
{
    for (int colour = 0; colour < palette->count; colour++)
        figure_legend(page, colour, "%s", palette->names[colour].text);
}
